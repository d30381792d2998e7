/* malloc and free, ten frames below main. Arguments: a pattern, and the number of pairs. */
#include <pthread.h>
#include <stdint.h>

#include "test/support/program.h"

static long pairs;
static void (*pattern)(void);

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

static void same(void)
{
    for (long i = 0; i < pairs; i++) {
        void *volatile block = malloc(64);
        free(block);
    }
}

/* Blocks of random sizes replace each other at random. */
static void replace_among(size_t count)
{
    void **live = calloc(count, sizeof *live);
    uint64_t state = 1;
    CHECK(live);
    for (long i = 0; i < pairs; i++) {
        void **slot = &live[next_random(&state) % count];
        free(*slot);
        *slot = malloc(1 + next_random(&state) % 512);
    }
    for (size_t i = 0; i < count; i++)
        free(live[i]);
    free(live);
}

static void few_live(void)
{
    replace_among(1000);
}

static void many_live(void)
{
    replace_among(1000000);
}

#define LEVEL(name, callee)                                                                        \
    __attribute__((noinline)) static void name(void)                                               \
    {                                                                                              \
        callee();                                                                                  \
        __asm__ volatile("");                                                                      \
    }
LEVEL(level_8, pattern)
LEVEL(level_7, level_8)
LEVEL(level_6, level_7)
LEVEL(level_5, level_6)
LEVEL(level_4, level_5)
LEVEL(level_3, level_4)
LEVEL(level_2, level_3)
LEVEL(level_1, level_2)

static void *descend(void *unused)
{
    level_1();
    return unused;
}

static void with_same(void)
{
    pattern = same;
    descend(NULL);
}

static void with_few_live(void)
{
    pattern = few_live;
    descend(NULL);
}

static void with_many_live(void)
{
    pattern = many_live;
    descend(NULL);
}

static void with_two_threads(void)
{
    pthread_t other;
    pattern = same;
    pairs /= 2;
    CHECK(pthread_create(&other, NULL, descend, NULL) == 0);
    descend(NULL);
    pthread_join(other, NULL);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(with_same), CASE(with_few_live),
                                             CASE(with_many_live), CASE(with_two_threads)};
    CHECK(argc == 3);
    pairs = strtol(argv[2], NULL, 10);
    double start = seconds_on(CLOCK_MONOTONIC);
    RUN_CASE(cases, argv[1]);
    printf("result %.9f\n", seconds_on(CLOCK_MONOTONIC) - start);
    return 0;
}
