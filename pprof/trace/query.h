/* What the user asked of a trace. */
#ifndef PPROF_TRACE_QUERY_H
#define PPROF_TRACE_QUERY_H

#include "pprof/util/values.h"

struct trace_query {
    struct optional_real from, to; /* seconds */

    const char *show; /* in the timeline; NULL for timers */
    size_t rows, columns;
    struct words kinds; /* of events to list; empty for all */
    size_t megabytes;   /* that a proposed filter aims at */
};

#endif
