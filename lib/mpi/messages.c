#include "lib/mpi/messages.h"

/* The arguments may not have passed MPI's checks yet. */
OUT_OF_LINE static struct flow *flow_for(uint64_t bytes, int dest, int tag, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    if (!communicator || dest < 0 || tag < 0 ||
        dest >= (communicator->remote_size ? communicator->remote_size : communicator->size))
        return &no_flow;
    struct flow_key key = {communicator, dest, tag, size_class(bytes)};
    struct flow *flow = flow_find(key);
    return flow ? flow : flow_add(key, communicator_world_rank(communicator, comm, dest));
}

struct outgoing look_up_send(struct mpi_node *node, int64_t count, MPI_Datatype type, int dest,
                             int tag, MPI_Comm comm)
{
    if (dest == MPI_PROC_NULL)
        return (struct outgoing){0};
    uint64_t bytes = bytes_of(count, type);
    /* A loop over neighbours takes the same flows in the same order each time. */
    struct flow *last = node->last.flow, *flow = last->follower;
    if (!flow || !flow_goes_to(flow, dest, tag, comm) ||
        flow->key.size_class != size_class(bytes)) {
        flow = flow_for(bytes, dest, tag, comm);
        if (last != &no_flow)
            last->follower = flow;
    }
    flow_note_length(flow, bytes);
    node->last.flow = flow;
    node->last.type = (uintptr_t)type;
    node->last.count = known_type_for(type)->handle == type ? count : -1;
    node->last.bytes = bytes;
    return (struct outgoing){flow, bytes};
}
