/* What the user asked of `pprof predict`. */
#ifndef PPROF_PREDICT_QUERY_H
#define PPROF_PREDICT_QUERY_H

#include "pprof/util/values.h"

struct predict_query {
    const char *machine; /* a file */
    const char *latency, *bandwidth, *cpu_speed;
    struct words settings; /* KEY=VALUE, as in a machine file */
    struct words scales;   /* TIMER=F */
    const char *sweep;
    bool ideal, balance;
};

#endif
