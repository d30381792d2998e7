/* A tiny hot function, one that is hot but not tiny, and manual timers among them. */
#include <prof.h>
#include <pthread.h>

#include "counts.h"
#include "test/support/program.h"

static volatile long sink;

KEPT void tiny(void)
{
    sink++;
}

KEPT void sizeable(void)
{
    for (double start = seconds_on(CLOCK_MONOTONIC); seconds_on(CLOCK_MONOTONIC) < start + 3e-5;)
        continue;
}

KEPT void *calls_tiny(void *unused)
{
    for (int i = 0; i < 300000; i++)
        tiny();
    return unused;
}

static void hot(void)
{
    unsigned char before[5];
    memcpy(before, (const void *)tiny, sizeof before);
    calls_tiny(NULL);
    for (int i = 0; i < 300000; i++) {
        PROF_START("manual");
        PROF_STOP("manual");
    }
    for (int i = 0; i < 1200; i++)
        sizeable();
    puts(memcmp(before, (const void *)tiny, sizeof before) ? "restored" : "unchanged");
}

static void threads(void)
{
    pthread_t others[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&others[i], NULL, calls_tiny, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(others[i], NULL);
}

KEPT void begin_phase(void)
{
    PROF_START("phase");
    sink++;
}

KEPT void end_phase(void)
{
    PROF_STOP("phase");
    sink += 2;
}

static void overlap(void)
{
    begin_phase();
    tiny();
    printf("%f\n", pause_for(0.02));
    end_phase();
    sizeable();
}

KEPT void wait_for_the_end(void)
{
    puts("ready");
    fflush(stdout);
    sink += getchar();
}

static void waits(void)
{
    calls_tiny(NULL);
    wait_for_the_end();
}

int main(int argc, char **argv)
{
    const struct test_case cases[] = {CASE(hot), CASE(threads), CASE(overlap), CASE(waits)};
    RUN_CASE(cases, argc > 1 ? argv[1] : NULL);
    return 0;
}
