/* When samples are due. The moments are random, but follow from the time of day alone, so all busy
 * threads of a job are interrupted together. If they wait for each other, their losses then do not
 * add up. */
#ifndef SAMPLE_MOMENTS_H
#define SAMPLE_MOMENTS_H

#include "lib/base/clock.h"
#include "lib/base/hash.h"
#include "lib/base/settings.h"

#define PERIODS_IN_A_ROUND 64

static inline uint64_t automatic_period(uint64_t cpu_time)
{
    return SECOND /
           (cpu_time < SECONDS_AT_FIRST_SAMPLE_HZ * SECOND ? FIRST_SAMPLE_HZ : LATER_SAMPLE_HZ);
}

static inline uint64_t random_below(uint64_t seed, uint64_t limit)
{
    return (uint64_t)((unsigned __int128)hash_mix(hash_mix(0, seed), 0) * limit >> 64);
}

static inline uint64_t until_next_moment(uint64_t now, uint64_t mean)
{
    /* A little less than the shortest interval, as a thread asks only after its moment. */
    uint64_t earliest = now + mean / 2 - mean / 16;
    uint64_t round = earliest - earliest % (PERIODS_IN_A_ROUND * mean), moment = round;
    do
        moment += mean / 2 + random_below(moment, mean);
    while (moment < earliest);
    return moment - now;
}

#endif
