/* What one pass over the sample streams finds, so that each thread can then be read alone. */
#ifndef PPROF_SAMPLE_STORE_H
#define PPROF_SAMPLE_STORE_H

#include "pprof/model/stream_index.h"
#include "pprof/sample/objects.h"

struct sampled_process {
    struct clock_map clock;
    const uint32_t *counters; /* the catalog's number for each of the profile's */
    size_t counter_count, measured_counters;
    struct address_space space;
    struct sampled_process *next;
};

/* The blocks of a stream in which one serial number has records. */
struct stint {
    struct stream_extent blocks;
    uint64_t serial;
    size_t next; /* of the same thread, or NO_INDEX */
};

struct sample_source {
    const struct sampled_process *process;
    size_t first_stint;
    uint32_t node_count;
};

struct sample_store {
    struct stream_index streams;
    struct map modules; /* a record's identity, to the catalog's number */
    struct sampled_process *processes;
    LIST(struct stint) stints;
    LIST(struct sample_source) sources; /* numbered like the threads */
    struct pool pool;
};

#endif
