/* Statistics of values that arrive one by one, each from a numbered source. */
#ifndef PPROF_ANALYSIS_SPREAD_H
#define PPROF_ANALYSIS_SPREAD_H

#include <stddef.h>

/* All zeros has no values. */
struct spread {
    size_t count;
    double sum, mean, squared_deviations;
    double min, max;
    size_t min_source, max_source; /* the first of equals */
};

void spread_add(struct spread *spread, double value, size_t source);

/* Adds values that came later, with `source_offset` added to their sources. */
void spread_merge(struct spread *spread, const struct spread *added, size_t source_offset);

/* Adds zeros up to `count` values. Sources must be numbered from 0, with none left out. */
void spread_pad(struct spread *spread, size_t count);

/* Of the population. */
double spread_deviation(const struct spread *spread);

#endif
