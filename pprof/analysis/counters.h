/* The columns that counters add to a table, and the ratios between them. */
#ifndef PPROF_ANALYSIS_COUNTERS_H
#define PPROF_ANALYSIS_COUNTERS_H

#include "pprof/analysis/study.h"
#include "pprof/analysis/tally.h"

#define RATIO_LIMIT 16

struct counter_columns {
    const struct catalog *catalog;
    size_t counters[COUNTER_LIMIT];
    size_t counter_count;
    struct {
        size_t dividend, divisor;
    } ratios[RATIO_LIMIT];
    size_t ratio_count;
};

/* Surveys the run, adds the columns, and leaves a note on counters that need one. */
void counter_columns_add(struct counter_columns *columns, struct study *study, struct table *table);

/* Puts the cells of one row, as a mean if it is the sum of several `parts`. */
void counter_columns_put(const struct counter_columns *columns, struct table *table,
                         const struct tallies *tallies, uint32_t row, size_t parts);

#endif
