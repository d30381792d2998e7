/* The high-water marks of ranks and of hosts. */
#ifndef PPROF_HEAP_PEAKS_H
#define PPROF_HEAP_PEAKS_H

#include "pprof/heap/heap_run.h"

struct peak {
    uint32_t host;
    uint32_t rank_count;
    uint64_t bytes, user_bytes, mpi_bytes;
    double time_s; /* since the rank started, or the first of the host's */
    struct heap_usage usage;
    uint64_t mapped_bytes, resident_bytes; /* the highest of each */
};

/* In the pool. */
struct peaks {
    struct peak *ranks; /* like those of the run */
    struct peak *hosts; /* in the order of their first ranks */
    size_t host_count;
};

struct peaks peaks_of(struct heap_run *run, struct pool *pool);

#endif
