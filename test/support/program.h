/* What the test programs have in common. */
#ifndef TEST_SUPPORT_PROGRAM_H
#define TEST_SUPPORT_PROGRAM_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            exit(99);                                                                              \
        }                                                                                          \
    } while (0)

/* A program holds several cases, and its first argument names one. */
struct test_case {
    const char *name;
    void (*run)(void);
};

#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }

static inline void run_case(const struct test_case *cases, size_t count, const char *name)
{
    size_t i = 0;
    while (i < count && strcmp(cases[i].name, name ? name : "") != 0)
        i++;
    CHECK(i < count);
    cases[i].run();
}

#define RUN_CASE(cases, name) run_case(cases, sizeof(cases) / sizeof((cases)[0]), name)

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Returns the time that it really took, which on a busy machine is more than was asked for. */
static inline double pause_for(double seconds)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    struct timespec duration = {0, (long)(seconds * 1e9)};
    nanosleep(&duration, NULL);
    return seconds_on(CLOCK_MONOTONIC) - start;
}

#endif
