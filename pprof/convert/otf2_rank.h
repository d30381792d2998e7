/* Gathers the events of one rank's threads, and works out what OTF2 leaves open: which request a
 * reused number means, and which message a receive took. */
#ifndef PPROF_CONVERT_OTF2_RANK_H
#define PPROF_CONVERT_OTF2_RANK_H

#include "pprof/convert/relay.h"
#include "pprof/convert/sorter.h"

/* They become the writer's when an event first needs them. */
struct relayed_region {
    const char *text, *group;
    uint32_t name; /* plus 1 */
};

struct relayed_communicator {
    const char *name;
    uint64_t size, remote_size;
    bool is_self;
    uint32_t number, rank; /* both plus 1 */
};

struct relayed_thread {
    const char *host, *name;
    trace_time latest;
    bool is_cut; /* so that its latest events may be garbled */
    struct track track;
};

struct otf2_job {
    struct builder *builder;
    LIST(struct relayed_region) regions;
    LIST(struct relayed_communicator) communicators;
    uint64_t thread_count; /* so far, of all ranks */
    struct pool pool;

    uint32_t rank;
    LIST(struct relayed_thread) threads;
    struct sorter events;
};

/* For the last of the threads. */
void otf2_rank_add(struct otf2_job *job, const struct relay *relay, const char *text);

/* Writes the rank, and leaves no threads. */
void otf2_rank_finish(struct otf2_job *job);

#endif
