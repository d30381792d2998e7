/* The clock that durations are measured with. Its ticks become seconds only in pprof. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "lib/base/compiler.h"

/* In nanoseconds. */
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

static inline uint64_t nanoseconds_in(struct timespec time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static inline struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
}

ALWAYS_INLINE uint64_t cycle_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#else
    return 0;
#endif
}

/* Whether it runs at one rate on all cores, whatever their power state. */
bool cycle_counter_is_steady(void);

uint64_t clock_nanoseconds(clockid_t clock);

/* One moment on both the cycle counter and CLOCK_MONOTONIC. */
struct clock_reading {
    uint64_t cycles;
    uint64_t nanoseconds;
};

struct clock_reading clock_read_both(void);

void sleep_milliseconds(unsigned milliseconds);

#endif
