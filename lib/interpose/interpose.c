#include "lib/interpose/interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

void *find_next_definition(void *_Atomic *known, const char *symbol)
{
    int saved_errno = errno;
    void *next = dlsym(RTLD_NEXT, symbol);
    /* Before glibc 2.36 dlsym picks the oldest version. dlvsym alone would skip other tools. */
    if (strstr(symbol, "pthread_cond_") && next == dlvsym(RTLD_NEXT, symbol, OLD_CONDITION_VERSION))
        next = dlvsym(RTLD_NEXT, symbol, CONDITION_VERSION);
    dlerror();
    STORE(*known, next);
    errno = saved_errno;
    return next;
}
