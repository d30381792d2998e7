/* The forms of `pprof heap`. Each fails with an error. */
#ifndef PPROF_HEAP_REPORTS_H
#define PPROF_HEAP_REPORTS_H

#include "pprof/heap/heap_run.h"

enum heap_grouping {
    BY_RANK,
    BY_HOST,
    BY_ROUTINE,
    BY_SITE,
    BY_STACK,
    BY_PATH,
};

enum heap_grouping heap_grouping_of(const struct query *query);

/* Whether the options fit together. */
bool heap_query_is_valid(const struct query *query, struct messages *messages);

bool report_heap(struct study *study);

/* For people. The studies share their query and sink. */
bool report_heaps_side_by_side(struct study *studies, size_t count);

/* The parts of those two. */
bool report_peaks(struct heap_run *run);
bool report_holders(struct heap_run *run);
bool report_over_time(struct heap_run *run);
void plot_over_time(struct heap_run *runs, size_t count);

/* "Rank 3 on node12". */
const char *heading_of_rank(const struct heap_run *run, const struct heap_rank *rank,
                            struct pool *pool);

#endif
