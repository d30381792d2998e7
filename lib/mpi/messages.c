#include "lib/mpi/messages.h"

void count_message_slowly(struct mpi_node *node, uint64_t bytes, int dest, int tag, MPI_Comm comm)
{
    if (node == &uncounted_call)
        return;
    struct flow_key key = {communicator_of(comm), dest, tag, size_class(bytes)};
    if (!key.communicator)
        return;
    struct flow *flow = flow_find(key);
    if (!flow)
        flow = flow_add(key, communicator_world_rank(key.communicator, comm, dest));
    flow_count(flow, bytes);
    node->last_flow = flow;
}
