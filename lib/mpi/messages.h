/* Counting the bytes of calls, and point-to-point messages by destination. */
#ifndef MPI_MESSAGES_H
#define MPI_MESSAGES_H

#include "lib/core/calls.h"
#include "lib/mpi/communicators.h"
#include "lib/mpi/datatypes.h"
#include "lib/mpi/job.h"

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

ALWAYS_INLINE bool flow_goes_to(const struct flow *flow, int dest, int tag, MPI_Comm comm)
{
    return LIKELY(flow->key.rank == dest) && LIKELY(flow->key.tag == tag) &&
           LIKELY(LOAD(flow->key.communicator->handle) == (uintptr_t)comm);
}

/* A message whose flow is known, and has already seen its length. */
struct outgoing {
    struct flow *flow; /* NULL if it is still to be looked up */
    uint64_t bytes;
};

struct outgoing look_up_send(struct mpi_node *node, int64_t count, MPI_Datatype type, int dest,
                             int tag, MPI_Comm comm) SHARED(look_up_send);

ALWAYS_INLINE struct outgoing same_as_last(const struct mpi_node *node, int64_t count,
                                           MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
    struct flow *flow = node->last.flow;
    if (LIKELY(node->last.count == count) && LIKELY(node->last.type == (uintptr_t)type) &&
        flow_goes_to(flow, dest, tag, comm))
        return (struct outgoing){flow, node->last.bytes};
    return (struct outgoing){0};
}

/* After a successful call. */
ALWAYS_INLINE void send_end(struct mpi_node *node, struct outgoing known, int64_t count,
                            MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
    if (UNLIKELY(node == &uncounted_call))
        return;
    if (UNLIKELY(!known.flow)) {
        if (dest == MPI_PROC_NULL)
            return;
        known = look_up_send(node, count, type, dest, tag, comm);
    }
    ADD(node->sent, known.bytes);
    ADD(known.flow->bytes, known.bytes);
    ADD(known.flow->messages, 1);
}

ALWAYS_INLINE void count_send(struct mpi_node *node, int64_t count, MPI_Datatype type, int dest,
                              int tag, MPI_Comm comm)
{
    send_end(node, same_as_last(node, count, type, dest, tag, comm), count, type, dest, tag, comm);
}

/* Handles are normally looked at after a call, when MPI has vouched for them. But while a call
 * blocks, another thread may free them. */
ALWAYS_INLINE bool must_look_early(MPI_Comm comm)
{
    return UNLIKELY(mpi_is_threaded) && comm != MPI_COMM_NULL;
}

/* Before a blocking call. */
ALWAYS_INLINE struct outgoing send_begin(struct call call, int64_t count, MPI_Datatype type,
                                         int dest, int tag, MPI_Comm comm)
{
    struct outgoing known = same_as_last(call.node, count, type, dest, tag, comm);
    if (UNLIKELY(!known.flow) && must_look_early(comm) && call.started)
        return look_up_send(call.node, count, type, dest, tag, comm);
    return known;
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
