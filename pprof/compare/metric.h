/* What --metric chooses: time, calls, bytes, the heap, or a counter. */
#ifndef PPROF_COMPARE_METRIC_H
#define PPROF_COMPARE_METRIC_H

#include "pprof/compare/figures.h"
#include "pprof/util/units.h"

#define BUILT_IN_METRICS "time, calls, bytes, sent, received, io or heap"

struct metric {
    size_t quantity;
    enum unit unit;
    const char *phrase; /* as in "exclusive time" */
};

/* False if the query names a counter, which only a run can tell more of. */
bool metric_is_built_in(struct metric *metric, const struct comparison_query *query);

/* Whether the query's options fit its metric. */
bool metric_query_is_valid(const struct query *query, struct messages *messages);

/* Reads the run's figures for the query's metric, or fails with an error. The phrase is put into
 * the pool. `heap_by` is what rows the heap has unless --by says otherwise. */
bool metric_read(struct metric *metric, struct figures *figures, struct study *study,
                 const char *heap_by, struct pool *pool);

/* For the names of columns: "_s", "_bytes" or "_count". */
const char *metric_suffix(const struct metric *metric);

/* Negative values are fine. */
struct readable metric_readable(const struct metric *metric, double value);

/* A whole number of bytes or calls prints as one. */
struct cell metric_cell(const struct metric *metric, double value);

#endif
