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

void count_message_slowly(struct mpi_node *node, uint64_t bytes, int dest, int tag, MPI_Comm comm)
    SHARED(count_message_slowly);

ALWAYS_INLINE void count_send(struct mpi_node *node, int64_t count, MPI_Datatype type, int dest,
                              int tag, MPI_Comm comm)
{
    if (dest == MPI_PROC_NULL)
        return;
    uint64_t bytes = bytes_of(count, type);
    ADD(node->sent, bytes);
    /* A length between two that the flow has seen is in its class, and is no new extreme. */
    struct flow *flow = node->last_flow;
    if (LIKELY(flow->key.rank == dest && flow->key.tag == tag && bytes >= LOAD(flow->shortest) &&
               bytes <= LOAD(flow->longest) &&
               LOAD(flow->key.communicator->handle) == (uintptr_t)comm)) {
        ADD(flow->bytes, bytes);
        ADD(flow->messages, 1);
    } else {
        count_message_slowly(node, bytes, dest, tag, comm);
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
