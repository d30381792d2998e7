/* What the user asked of `pprof diff`, `db` and `model`. */
#ifndef PPROF_COMPARE_QUERY_H
#define PPROF_COMPARE_QUERY_H

#include "pprof/util/values.h"

struct comparison_query {
    const char *metric;    /* NULL for time */
    const char *statistic; /* over ranks; NULL for the mean */
    bool inclusive;
    bool all_runs;                       /* of a folder, rather than its newest */
    struct words conditions, parameters; /* that choose runs, as in "ranks>=8" */

    struct optional_real fail_above; /* percent */
    struct optional_real ignore_below;
    const char *gate;

    const char *database;
    bool weak;
    const char *size_parameter;

    struct words at;
};

#endif
