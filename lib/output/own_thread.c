#include "lib/output/own_thread.h"

#include <dlfcn.h>
#include <errno.h>

static __typeof__(&pthread_create) first_definition;

/* At load time, since dlsym takes the loader's lock and clears dlerror. */
__attribute__((constructor(101))) static void find_definition(void)
{
    int saved_errno = errno;
    if (!first_definition &&
        !(first_definition = (__typeof__(first_definition))dlsym(RTLD_DEFAULT, "pthread_create"))) {
        dlerror();
        first_definition = pthread_create;
    }
    errno = saved_errno;
}

int own_thread_create(pthread_t *thread, void *(*run)(void *))
{
    find_definition();
    return first_definition(thread, NULL, run, NULL);
}
