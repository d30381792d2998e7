/* How the shared libprof stands in for a function of the C library. */
#ifndef FRONT_STAND_IN_H
#define FRONT_STAND_IN_H

#include <dlfcn.h>
#include <errno.h>

#include "lib/base/compiler.h"

static inline void *find_next(void *_Atomic *known, const char *name)
{
    if (!*known)
        *known = dlsym(RTLD_NEXT, name);
    /* The C library comes before us, and its function is then the only one. */
    if (!*known)
        *known = dlsym(dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD), name);
    return *known;
}

/* Each is looked up at load time, since a signal handler may call them but not dlsym. */
#define STAND_IN(type, symbol, ...)                                                                \
    static void *_Atomic next_##symbol;                                                            \
    __attribute__((constructor)) static void find_##symbol(void)                                   \
    {                                                                                              \
        int saved_errno = errno;                                                                   \
        find_next(&next_##symbol, #symbol);                                                        \
        errno = saved_errno;                                                                       \
    }                                                                                              \
    type wrap_##symbol(__VA_ARGS__) __asm__(#symbol);                                              \
    type wrap_##symbol(__VA_ARGS__)

#define NEXT(symbol) ((__typeof__(&wrap_##symbol))find_next(&next_##symbol, #symbol))

#endif
