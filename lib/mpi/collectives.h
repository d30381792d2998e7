/* The bytes of collectives: those read from this rank's buffers are sent, and those written into
 * them are received. Arguments that MPI ignores on this rank are never looked at. */
#ifndef MPI_COLLECTIVES_H
#define MPI_COLLECTIVES_H

#include "lib/mpi/messages.h"

/* A buffer with a block for each peer. Either array replaces the single value before it. */
struct blocks {
    int64_t count;
    const int *counts;
    const MPI_Count *large_counts;
    MPI_Datatype type;
    struct handles types;
};

struct collective {
    struct blocks send;
    struct blocks receive;
    bool in_place;
    int root;
    MPI_Comm comm;
};

#define DECLARE_RULE(rule)                                                                         \
    struct volume volume_##rule(const struct collective *call) SHARED(volume_##rule)

DECLARE_RULE(broadcast);
DECLARE_RULE(reduce);
DECLARE_RULE(exclusive_scan);
DECLARE_RULE(gather);
DECLARE_RULE(scatter);
DECLARE_RULE(allgather);
DECLARE_RULE(alltoall);
DECLARE_RULE(reduce_scatter);
DECLARE_RULE(neighbour_allgather);
DECLARE_RULE(neighbour_alltoall);

ALWAYS_INLINE struct volume volume_allreduce(const struct collective *call)
{
    uint64_t bytes = bytes_of(call->send.count, call->send.type);
    return (struct volume){bytes, bytes};
}

#endif
