#ifndef PPROF_FUNCTIONS_QUERY_H
#define PPROF_FUNCTIONS_QUERY_H

#include "pprof/util/values.h"

struct functions_query {
    bool skipped;
    size_t min_calls;
    struct optional_real below;
};

#endif
