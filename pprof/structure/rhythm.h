/* The pattern in the gaps between calls, where one call site serves several times an iteration. */
#ifndef PPROF_STRUCTURE_RHYTHM_H
#define PPROF_STRUCTURE_RHYTHM_H

#include <math.h>
#include <stdbool.h>

#include "pprof/util/memory.h"

#define MOST_RHYTHMS 4

/* Gaps are compared by level, the logarithm of their length plus a floor. */
struct rhythm {
    size_t length;
    double floor_ns;
    double *gaps, *levels; /* of one period */
    double contrast;       /* its least distance from a shifted copy of itself */
};

static inline double rhythm_level(const struct rhythm *rhythm, double gap)
{
    return log(gap + rhythm->floor_ns);
}

/* Bounded, so that a disturbed gap counts only so much. */
static inline double level_distance(double first, double second)
{
    double distance = fabs(first - second);
    return distance < 1 ? distance : 1;
}

/* Gives the shortest first, and each further one fits the gaps better. Returns their number. */
size_t rhythms_find(const double *gaps, size_t count, struct rhythm rhythms[MOST_RHYTHMS],
                    struct pool *pool);

/* Whether its gaps are too unlike for each to be an iteration, even one of several modes. */
bool rhythm_is_uneven(const struct rhythm *rhythm);

/* A copy that starts with the gap `first`, or else with the next one that is not slight. */
struct rhythm rhythm_turned(const struct rhythm *rhythm, size_t first, struct pool *pool);

size_t rhythm_longest_gap(const struct rhythm *rhythm);

#endif
