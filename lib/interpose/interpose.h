/* Standing in for a function of the C library. */
#ifndef INTERPOSE_INTERPOSE_H
#define INTERPOSE_INTERPOSE_H

#include "lib/base/compiler.h"

#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/* Looks for the definition behind ours, and stores it in `known`. Keeps errno. */
void *find_next_definition(void *_Atomic *known, const char *symbol);

static inline void *next_definition(void *_Atomic *known, const char *symbol)
{
    void *next = LOAD(*known);
    return LIKELY(next) ? next : find_next_definition(known, symbol);
}

/* Finds a function at load time, since dlsym takes the loader's lock and clears dlerror. */
#define FIND_NEXT(symbol)                                                                          \
    static void *_Atomic next_##symbol;                                                            \
    __attribute__((constructor)) static void find_##symbol(void)                                   \
    {                                                                                              \
        next_definition(&next_##symbol, #symbol);                                                  \
    }

/* Begins a definition. Its C name differs from its symbol, as headers rename and inline these
 * functions. */
#define INTERPOSE(type, symbol, ...)                                                               \
    FIND_NEXT(symbol)                                                                              \
    EXPORTED type wrap_##symbol(__VA_ARGS__) __asm__(#symbol);                                     \
    type wrap_##symbol(__VA_ARGS__)

/* The function behind us: NEXT after INTERPOSE, NEXT_UNWRAPPED after FIND_NEXT alone. */
#define NEXT(symbol) ((__typeof__(&wrap_##symbol))next_definition(&next_##symbol, #symbol))
#define NEXT_UNWRAPPED(symbol) ((__typeof__(&(symbol)))next_definition(&next_##symbol, #symbol))

/* x86-64 still has the condition variables of before glibc 2.3.2, with another layout. */
#define OLD_CONDITION_VERSION "GLIBC_2.2.5"
#define CONDITION_VERSION "GLIBC_2.3.2"

#endif
