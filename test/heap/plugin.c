/* Built with several values of NAME and FRAME, and loaded in turn at one address. */
#include <stdlib.h>

#ifndef NAME
#define NAME allocate
#define FRAME 100
#endif

static void *volatile kept;

__attribute__((noinline)) static void NAME(void)
{
    volatile char frame[FRAME];
    frame[0] = 0;
    kept = malloc(FRAME + frame[0]);
}

void enter(void)
{
    NAME();
    __asm__ volatile("");
}

/* If the library is linked, this runs before the profiler's constructor. */
__attribute__((constructor)) static void at_load(void)
{
    for (int i = 0; i < 5000; i++)
        free(kept = malloc(33));
    kept = realloc(malloc(1), 777);
}
