/* What the user asked of `bursts`, `iterations` and `fold`. */
#ifndef PPROF_STRUCTURE_QUERY_H
#define PPROF_STRUCTURE_QUERY_H

#include "pprof/util/values.h"

struct structure_query {
    struct optional_real period; /* seconds; of nested loops, the nearest is taken */
    const char *region;          /* a timer to fold */
    size_t cluster;              /* of bursts, to fold; 0 for none */
    size_t mode;                 /* 0 for the most frequent */
    size_t points;               /* positions in a fold */
};

#endif
