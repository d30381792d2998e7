/* What the user asked of `pprof heap`. */
#ifndef PPROF_HEAP_QUERY_H
#define PPROF_HEAP_QUERY_H

#include "pprof/util/values.h"

struct heap_query {
    bool over_time;
};

#endif
