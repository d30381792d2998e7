/* Statistics that a few wild values do not upset, in bounded memory. */
#ifndef PPROF_UTIL_STATISTICS_H
#define PPROF_UTIL_STATISTICS_H

#include <stdbool.h>
#include <stdint.h>

#include "pprof/util/memory.h"

/* Sorts the values. 0 if there are none. */
double median_by_sorting(double *values, size_t count);

/* Where item number `seen` goes, so that `room` places hold a fair choice of all; or SIZE_MAX. The
 * choice is the same every time. */
size_t reservoir_place(uint64_t seen, size_t room);

/* All zeros is empty. */
struct moments {
    uint64_t count;
    double sum, least, most;
    double squares; /* the sum of squared distances from the mean */
};

void moments_add(struct moments *moments, double value);
double moments_mean(const struct moments *moments);
double moments_deviation(const struct moments *moments);

/* All zeros is empty; free() the items. */
struct series {
    struct moments moments;
    LIST(double) kept; /* all values, or a fair choice of them */
};

void series_add(struct series *series, double value);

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
