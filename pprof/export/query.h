/* What the user asked of `pprof export`. */
#ifndef PPROF_EXPORT_QUERY_H
#define PPROF_EXPORT_QUERY_H

#include "pprof/util/values.h"

struct export_query {
    const char *to;
    const char *output;
    const char *counter; /* instead of time, where a format holds one value */
    bool force;          /* may replace what is there */
};

#endif
