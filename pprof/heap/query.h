/* What the user asked of `pprof heap`. */
#ifndef PPROF_HEAP_QUERY_H
#define PPROF_HEAP_QUERY_H

#include "pprof/util/values.h"

struct heap_query {
    bool over_time;
    size_t points; /* for each rank; 0 for the default */
    struct optional_real at;
    bool leaks;
    bool churn;
};

#endif
