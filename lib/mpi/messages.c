#include "lib/mpi/messages.h"

static struct flow *flow_for(uint64_t bytes, int dest, int tag, MPI_Comm comm)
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
    struct flow *flow = node->last.flow;
    if ((!flow_goes_to(flow, dest, tag, comm) || flow->key.size_class != size_class(bytes)) &&
        !(flow = flow_for(bytes, dest, tag, comm)))
        return;
    flow_count(flow, bytes);
    node->last.flow = flow;
    node->last.type = (uintptr_t)type;
    node->last.count = known_type_for(type)->handle == type ? count : -1;
    node->last.bytes = bytes;
}
