/* Functions that are called a known number of times, in all the ways that C has. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "counts.h"

static volatile long sink;
static jmp_buf recovery;

KEPT static void helper(void)
{
    sink++;
}

KEPT double relax(double value, int steps)
{
    for (int i = 0; i < steps; i++)
        value = value / 2 + (double)sink;
    return value;
}

KEPT static long descend(int depth)
{
    long below = depth > 0 ? descend(depth - 1) : 0;
    sink += below;
    return below + sink % 2;
}

KEPT static double pass_on(double value)
{
    sink++;
    return relax(value, 2);
}

KEPT static int compare(const void *first, const void *second)
{
    sink++;
    return *(const int *)first - *(const int *)second;
}

KEPT static void give_up(int code)
{
    sink++;
    longjmp(recovery, code);
}

KEPT static void attempt(int code)
{
    sink++;
    give_up(code);
    sink++;
}

KEPT static void recovered(void)
{
    sink += 7;
}

KEPT static void on_signal(int number)
{
    sink += number;
}

KEPT static void *work(void *argument)
{
    for (int i = 0; i < 10; i++)
        relax(i, 3);
    return argument;
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        helper();
    other_file();
    for (int i = 0; i < 100; i++)
        sink += (long)pass_on(i);
    descend(6);
    sink += bsearch(&(int){2}, (int[]){1, 2, 3}, 3, sizeof(int), compare) != NULL;
    for (volatile int i = 0; i < 4; i++) {
        if (setjmp(recovery) == 0)
            attempt(i + 1);
        recovered();
    }
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    puts("done");
    return 0;
}
