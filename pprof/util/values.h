/* What options hold, beyond switches, counts and texts. */
#ifndef PPROF_UTIL_VALUES_H
#define PPROF_UTIL_VALUES_H

#include <stdbool.h>

#include "pprof/util/memory.h"

struct words {
    LIST(const char *) list;
};

struct optional_real {
    double value;
    bool given;
};

#endif
