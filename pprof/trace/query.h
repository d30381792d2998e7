/* What the user asked of a trace. */
#ifndef PPROF_TRACE_QUERY_H
#define PPROF_TRACE_QUERY_H

#include "pprof/util/values.h"

struct trace_query {
    struct optional_real from, to; /* seconds */
};

#endif
