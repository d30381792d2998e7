/* What the user asked of `pprof watch` and `pprof control`. */
#ifndef PPROF_LIVE_QUERY_H
#define PPROF_LIVE_QUERY_H

#include "pprof/util/values.h"

struct live_query {
    struct optional_real interval;
    size_t count; /* of refreshes; 0 for as long as the job runs */
    bool once;
    const char *mark;
    struct words groups;
};

#endif
