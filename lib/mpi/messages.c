#include "lib/mpi/messages.h"

OUT_OF_LINE static struct flow *flow_for(uint64_t bytes, int dest, int tag, MPI_Comm comm)
{
    struct flow_key key = {communicator_of(comm), dest, tag, size_class(bytes)};
    struct flow *flow = key.communicator ? flow_find(key) : NULL;
    if (flow || !key.communicator)
        return flow;
    return flow_add(key, communicator_world_rank(key.communicator, comm, dest));
}

void count_other_send(struct mpi_node *node, int64_t count, MPI_Datatype type, int dest, int tag,
                      MPI_Comm comm)
{
    if (node == &uncounted_call)
        return;
    uint64_t bytes = bytes_of(count, type);
    ADD(node->sent, bytes);
    /* A loop over neighbours takes the same flows in the same order each time. */
    struct flow *last = node->last.flow, *flow = last->follower;
    if (!flow || !flow_goes_to(flow, dest, tag, comm) ||
        flow->key.size_class != size_class(bytes)) {
        if (!(flow = flow_for(bytes, dest, tag, comm)))
            return;
        if (last != &no_flow)
            last->follower = flow;
    }
    flow_count(flow, bytes);
    node->last.flow = flow;
    node->last.type = (uintptr_t)type;
    node->last.count = known_type_for(type)->handle == type ? count : -1;
    node->last.bytes = bytes;
}
