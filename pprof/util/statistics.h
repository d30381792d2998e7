/* Statistics that a few wild values do not upset, in bounded memory. */
#ifndef PPROF_UTIL_STATISTICS_H
#define PPROF_UTIL_STATISTICS_H

#include <stdbool.h>
#include <stdint.h>

#include "pprof/util/memory.h"

void sort_ascending(double *values, size_t count);

/* Sorts the values. 0 if there are none. */
double median_by_sorting(double *values, size_t count);

/* Where item number `seen` goes, so that `room` places hold a fair choice of all; or SIZE_MAX. The
 * choice is the same every time. */
size_t reservoir_place(uint64_t seen, size_t room);

/* Keeps item number `seen` in a LIST, or passes it over, by that rule. */
#define RESERVOIR_OFFER(list, seen, room, item)                                                    \
    do {                                                                                           \
        size_t place_in_reservoir = reservoir_place(seen, room);                                   \
        if (place_in_reservoir == (list).count)                                                    \
            LIST_APPEND(list, item);                                                               \
        else if (place_in_reservoir != SIZE_MAX)                                                   \
            (list).items[place_in_reservoir] = (item);                                             \
    } while (0)

/* All zeros is empty; free() the items. */
struct series {
    uint64_t seen;
    LIST(double) kept; /* all values, or a fair choice of them */
};

void series_add(struct series *series, double value);

/* 0 if it is empty. */
double series_median(struct series *series);

/* The median, and the range outside which a value is an outlier. */
struct usual_range {
    double median, low, high;
};

/* The range reaches at least this share of the median to either side. */
struct usual_range series_usual_range(struct series *series, double least_share);

static inline bool is_usual(const struct usual_range *range, double value)
{
    return value >= range->low && value <= range->high;
}

#endif
