/* Built twice, with two NAMEs of one length, so that each build is loaded where the other was. */
#include <time.h>

#ifndef SHARE
#define SHARE 1
#endif

__attribute__((noinline)) static void NAME(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 200 * SHARE; clock() < end;)
        for (volatile int left = 100000; left > 0; left--)
            continue;
}

void enter(void)
{
    NAME();
    __asm__ volatile("");
}
