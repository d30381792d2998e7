#include "lib/mpi/collectives.h"

/* This rank's part in one call. */
struct part {
    int rank;
    int local_size;
    int peers;
    bool is_root;
    bool is_leaf; /* has a block of its own to give to the root or get from it */
};

static struct part part_in(const struct collective *call)
{
    const struct communicator *comm = communicator_of(call->comm);
    if (!comm)
        return (struct part){0};
    if (comm->remote_size == 0)
        return (struct part){comm->rank, comm->size, comm->size, comm->rank == call->root, true};
    return (struct part){comm->rank, comm->size, comm->remote_size, call->root == MPI_ROOT,
                         call->root != MPI_ROOT && call->root != MPI_PROC_NULL};
}

static uint64_t block(const struct blocks *blocks, int peer)
{
    int64_t count = blocks->counts         ? blocks->counts[peer]
                    : blocks->large_counts ? blocks->large_counts[peer]
                                           : blocks->count;
    if (count <= 0)
        return 0;
    return bytes_of(count,
                    blocks->types.values ? HANDLE_AT(Type, blocks->types, peer) : blocks->type);
}

static uint64_t all_blocks(const struct blocks *blocks, int peers)
{
    uint64_t total = 0;
    if (blocks->types.values) {
        for (int peer = 0; peer < peers; peer++)
            total += block(blocks, peer);
        return total;
    }
    int64_t count = blocks->count * peers;
    for (int peer = 0; peer < peers && (blocks->counts || blocks->large_counts); peer++)
        count += blocks->counts ? blocks->counts[peer] : blocks->large_counts[peer];
    return bytes_of(count, blocks->type);
}

/* In place, the rank's own block stays where it is. */
static uint64_t moved_blocks(const struct blocks *blocks, struct part part, bool in_place)
{
    return all_blocks(blocks, part.peers) - (in_place && part.peers ? block(blocks, part.rank) : 0);
}

struct volume volume_broadcast(const struct collective *call)
{
    struct part part = part_in(call);
    if (part.is_root)
        return (struct volume){.sent = block(&call->send, 0)};
    return (struct volume){.received = part.is_leaf ? block(&call->send, 0) : 0};
}

struct volume volume_reduce(const struct collective *call)
{
    struct part part = part_in(call);
    return (struct volume){part.is_leaf ? block(&call->send, 0) : 0,
                           part.is_root ? block(&call->send, 0) : 0};
}

struct volume volume_exclusive_scan(const struct collective *call)
{
    uint64_t bytes = block(&call->send, 0);
    return (struct volume){bytes, part_in(call).rank > 0 ? bytes : 0};
}

/* The bytes that go from the leaves to the root. */
static struct volume towards_root(const struct collective *call, const struct blocks *leaf,
                                  const struct blocks *root)
{
    struct part part = part_in(call);
    bool in_place = call->in_place && part.is_root && part.is_leaf;
    return (struct volume){part.is_leaf && !in_place ? block(leaf, 0) : 0,
                           part.is_root ? moved_blocks(root, part, in_place) : 0};
}

struct volume volume_gather(const struct collective *call)
{
    return towards_root(call, &call->send, &call->receive);
}

struct volume volume_scatter(const struct collective *call)
{
    struct volume reversed = towards_root(call, &call->receive, &call->send);
    return (struct volume){reversed.received, reversed.sent};
}

struct volume volume_allgather(const struct collective *call)
{
    struct part part = part_in(call);
    return (struct volume){call->in_place ? block(&call->receive, part.rank)
                                          : block(&call->send, 0),
                           moved_blocks(&call->receive, part, call->in_place)};
}

struct volume volume_alltoall(const struct collective *call)
{
    struct part part = part_in(call);
    uint64_t received = moved_blocks(&call->receive, part, call->in_place);
    return (struct volume){call->in_place ? received : all_blocks(&call->send, part.peers),
                           received};
}

struct volume volume_reduce_scatter(const struct collective *call)
{
    struct part part = part_in(call);
    return (struct volume){all_blocks(&call->receive, part.local_size),
                           block(&call->receive, part.rank)};
}

struct neighbourhood {
    int sources;
    int destinations;
    bool is_grid;
};

static struct neighbourhood neighbourhood_of(MPI_Comm comm)
{
    int topology = MPI_UNDEFINED, count = 0, rank = 0;
    struct neighbourhood around = {0};
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &around.sources, &around.destinations, &count);
    } else if (topology == MPI_GRAPH) {
        PMPI_Comm_rank(comm, &rank);
        PMPI_Graph_neighbors_count(comm, rank, &count);
        around = (struct neighbourhood){count, count, false};
    } else if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &count);
        around = (struct neighbourhood){2 * count, 2 * count, true};
    }
    return around;
}

/* At the edge of a grid, a neighbour is MPI_PROC_NULL and its block does not move. */
static bool grid_has_neighbour(MPI_Comm comm, int neighbour)
{
    int sides[2];
    PMPI_Cart_shift(comm, neighbour / 2, 1, &sides[0], &sides[1]);
    return sides[neighbour % 2] != MPI_PROC_NULL;
}

static struct volume with_neighbours(const struct collective *call, bool one_block_for_all)
{
    struct neighbourhood around = neighbourhood_of(call->comm);
    struct volume volume = {0};
    for (int i = 0; i < around.sources || i < around.destinations; i++) {
        if (around.is_grid && !grid_has_neighbour(call->comm, i))
            continue;
        if (i < around.destinations)
            volume.sent = (one_block_for_all ? 0 : volume.sent) + block(&call->send, i);
        if (i < around.sources)
            volume.received += block(&call->receive, i);
    }
    return volume;
}

struct volume volume_neighbour_allgather(const struct collective *call)
{
    return with_neighbours(call, true);
}

struct volume volume_neighbour_alltoall(const struct collective *call)
{
    return with_neighbours(call, false);
}
