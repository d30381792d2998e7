#include "lib/interpose/interpose.h"

#include <dlfcn.h>
#include <string.h>

#include "lib/core/threads.h"

void *find_next_definition(void *_Atomic *known, const char *symbol)
{
    struct aside aside = step_aside();
    void *next = dlsym(RTLD_NEXT, symbol);
    /* Before glibc 2.36 dlsym picks the oldest version. dlvsym alone would skip other tools. */
    if (strstr(symbol, "pthread_cond_") && next == dlvsym(RTLD_NEXT, symbol, OLD_CONDITION_VERSION))
        next = dlvsym(RTLD_NEXT, symbol, CONDITION_VERSION);
    dlerror();
    STORE(*known, next);
    step_back(aside);
    return next;
}
