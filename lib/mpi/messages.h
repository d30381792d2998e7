/* Counting the bytes of calls, and point-to-point messages by destination. */
#ifndef MPI_MESSAGES_H
#define MPI_MESSAGES_H

#include "lib/core/calls.h"
#include "lib/mpi/communicators.h"
#include "lib/mpi/datatypes.h"

struct volume {
    uint64_t sent;
    uint64_t received;
};

ALWAYS_INLINE void count_volume(struct mpi_node *node, struct volume volume)
{
    ADD(node->sent, volume.sent);
    ADD(node->received, volume.received);
}

ALWAYS_INLINE void count_receive(struct mpi_node *node, const void *status)
{
    ADD(node->received, status_bytes(status, false));
}

void count_other_send(struct mpi_node *node, int64_t count, MPI_Datatype type, int dest, int tag,
                      MPI_Comm comm) SHARED(count_other_send);

ALWAYS_INLINE bool flow_goes_to(const struct flow *flow, int dest, int tag, MPI_Comm comm)
{
    return flow->key.rank == dest && flow->key.tag == tag &&
           LOAD(flow->key.communicator->handle) == (uintptr_t)comm;
}

ALWAYS_INLINE void count_send(struct mpi_node *node, int64_t count, MPI_Datatype type, int dest,
                              int tag, MPI_Comm comm)
{
    struct flow *flow = node->last.flow;
    if (LIKELY(node->last.count == count && node->last.type == (uintptr_t)type &&
               flow_goes_to(flow, dest, tag, comm))) {
        uint64_t bytes = node->last.bytes;
        ADD(node->sent, bytes);
        ADD(flow->bytes, bytes);
        ADD(flow->messages, 1);
    } else if (dest != MPI_PROC_NULL) {
        count_other_send(node, count, type, dest, tag, comm);
    }
}

/* One-sided operations move nothing when their target is MPI_PROC_NULL. */
ALWAYS_INLINE struct volume volume_one_sided(int target, int64_t origin_count,
                                             MPI_Datatype origin_type, int64_t result_count,
                                             MPI_Datatype result_type)
{
    if (target == MPI_PROC_NULL)
        return (struct volume){0};
    return (struct volume){bytes_of(origin_count, origin_type),
                           bytes_of(result_count, result_type)};
}

#endif
