/* For three ranks. Built once for each form: FORM is BLOCKING, NONBLOCKING, PERSISTENT or LARGE. */
#include "test/mpi/expect.h"

#define BLOCKING 0
#define NONBLOCKING 1
#define PERSISTENT 2
#define LARGE 3

/* Each form runs one collective, and states its bytes. */
#if FORM == NONBLOCKING
#define RUN(Name, name, sent, received, ...)                                                       \
    MPI_I##name(__VA_ARGS__, &request);                                                            \
    MPI_Wait(&request, MPI_STATUS_IGNORE);                                                         \
    expect("I" #name, sent, received)
#elif FORM == PERSISTENT
#define RUN(Name, name, sent, received, ...)                                                       \
    MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, &request);                                       \
    MPI_Start(&request);                                                                           \
    MPI_Wait(&request, MPI_STATUS_IGNORE);                                                         \
    MPI_Request_free(&request);                                                                    \
    expect("Start", sent, received)
#elif FORM == LARGE
#define RUN(Name, name, sent, received, ...)                                                       \
    MPI_##Name##_c(__VA_ARGS__);                                                                   \
    expect(#Name "_c", sent, received)
#else
#define RUN(Name, name, sent, received, ...)                                                       \
    MPI_##Name(__VA_ARGS__);                                                                       \
    expect(#Name, sent, received)
#endif

#if FORM == LARGE
typedef MPI_Count count_type;
typedef MPI_Aint offset_type;
#else
typedef int count_type;
typedef int offset_type;
#endif

MPI_Request request;
static const count_type counts[] = {1, 2, 3, 4};
static const offset_type offsets[] = {0, 64, 128, 192};
static const MPI_Aint byte_offsets[] = {0, 64, 128, 192};

#define NONE MPI_DATATYPE_NULL
#define IF(condition, bytes) ((condition) ? (bytes) : 0)

static void plain(void)
{
    const int root = rank == 1, mine = 4 * (rank + 1);
    const count_type same[] = {rank + 1, rank + 1, rank + 1};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    const MPI_Datatype my_types[] = {types[rank], types[rank], types[rank]};
    const int my_type_bytes[] = {1, 4, 8};
    RUN(Bcast, bcast, IF(root, 20), IF(!root, 20), out, 5, MPI_INT, 1, WORLD);
    RUN(Reduce, reduce, 24, IF(root, 24), out, in, 6, MPI_INT, MPI_SUM, 1, WORLD);
    RUN(Allreduce, allreduce, 56, 56, out, in, 7, MPI_DOUBLE, MPI_SUM, WORLD);
    RUN(Scan, scan, 8, 8, out, in, 2, MPI_INT, MPI_SUM, WORLD);
    RUN(Exscan, exscan, 12, IF(rank, 12), out, in, 3, MPI_INT, MPI_SUM, WORLD);
    RUN(Gather, gather, 8, IF(root, 24), out, 2, MPI_INT, in, 2, MPI_INT, 1, WORLD);
    RUN(Gatherv, gatherv, mine, IF(root, 24), out, rank + 1, MPI_INT, in, counts, offsets, MPI_INT,
        1, WORLD);
    RUN(Scatter, scatter, IF(root, 36), 12, out, 3, MPI_INT, in, 3, MPI_INT, 1, WORLD);
    RUN(Scatterv, scatterv, IF(root, 24), mine, out, counts, offsets, MPI_INT, in, rank + 1,
        MPI_INT, 1, WORLD);
    RUN(Allgather, allgather, 8, 24, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    RUN(Allgatherv, allgatherv, mine, 24, out, rank + 1, MPI_INT, in, counts, offsets, MPI_INT,
        WORLD);
    RUN(Alltoall, alltoall, 48, 48, out, 4, MPI_INT, in, 4, MPI_INT, WORLD);
    RUN(Alltoallv, alltoallv, 24, 3LL * mine, out, counts, offsets, MPI_INT, in, same, offsets,
        MPI_INT, WORLD);
    RUN(Alltoallw, alltoallw, 1 + 8 + 24, 3LL * (rank + 1) * my_type_bytes[rank], out, counts,
        offsets, types, in, same, offsets, my_types, WORLD);
    RUN(Reduce_scatter, reduce_scatter, 24, mine, out, in, counts, MPI_INT, MPI_SUM, WORLD);
    RUN(Reduce_scatter_block, reduce_scatter_block, 24, 8, out, in, 2, MPI_INT, MPI_SUM, WORLD);
}

/* Whatever MPI ignores is null or absurd here. */
static void ignored_arguments(void)
{
    const int root = rank == 1, mine = 4 * (rank + 1), absurd = 1000000;
    const count_type twos[] = {2, 2, 2};
    const MPI_Datatype ints[] = {MPI_INT, MPI_INT, MPI_INT};
    RUN(Allreduce, allreduce, 8, 8, MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
    RUN(Allgather, allgather, 8, 16, MPI_IN_PLACE, absurd, NONE, in, 2, MPI_INT, WORLD);
    RUN(Allgatherv, allgatherv, mine, 24 - mine, MPI_IN_PLACE, absurd, NONE, in, counts, offsets,
        MPI_INT, WORLD);
    RUN(Alltoall, alltoall, 16, 16, MPI_IN_PLACE, absurd, NONE, in, 2, MPI_INT, WORLD);
    RUN(Alltoallv, alltoallv, 16, 16, MPI_IN_PLACE, NULL, NULL, NONE, in, twos, offsets, MPI_INT,
        WORLD);
    RUN(Alltoallw, alltoallw, 16, 16, MPI_IN_PLACE, NULL, NULL, NULL, in, twos, offsets, ints,
        WORLD);
    if (root) {
        RUN(Gather, gather, 0, 16, MPI_IN_PLACE, absurd, NONE, in, 2, MPI_INT, 1, WORLD);
        RUN(Gatherv, gatherv, 0, 16, MPI_IN_PLACE, absurd, NONE, in, counts, offsets, MPI_INT, 1,
            WORLD);
        RUN(Scatter, scatter, 16, 0, out, 2, MPI_INT, MPI_IN_PLACE, absurd, NONE, 1, WORLD);
        RUN(Scatterv, scatterv, 16, 0, out, counts, offsets, MPI_INT, MPI_IN_PLACE, absurd, NONE, 1,
            WORLD);
    } else {
        RUN(Gather, gather, 8, 0, out, 2, MPI_INT, NULL, absurd, NONE, 1, WORLD);
        RUN(Gatherv, gatherv, mine, 0, out, rank + 1, MPI_INT, NULL, NULL, NULL, NONE, 1, WORLD);
        RUN(Scatter, scatter, 0, 8, NULL, absurd, NONE, in, 2, MPI_INT, 1, WORLD);
        RUN(Scatterv, scatterv, 0, mine, NULL, NULL, NULL, NONE, in, rank + 1, MPI_INT, 1, WORLD);
    }
}

/* Ranks 0 and 1 face rank 2, and rank 0 is the root. */
static void intercommunicator(void)
{
    MPI_Comm side, inter;
    const int far = rank == 2, root = far ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
    const long long peers = far ? 2 : 1;
    MPI_Comm_split(WORLD, far, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, far ? 0 : 2, 9, &inter);
    RUN(Bcast, bcast, IF(rank == 0, 20), IF(far, 20), out, 5, MPI_INT, root, inter);
    RUN(Reduce, reduce, IF(far, 8), IF(rank == 0, 8), out, in, 2, MPI_INT, MPI_SUM, root, inter);
    RUN(Gather, gather, IF(far, 12), IF(rank == 0, 12), out, 3, MPI_INT, in, 3, MPI_INT, root,
        inter);
    RUN(Scatter, scatter, IF(rank == 0, 16), IF(far, 16), out, 4, MPI_INT, in, 4, MPI_INT, root,
        inter);
    RUN(Allgather, allgather, 4, 4 * peers, out, 1, MPI_INT, in, 1, MPI_INT, inter);
    RUN(Alltoall, alltoall, 8 * peers, 8 * peers, out, 2, MPI_INT, in, 2, MPI_INT, inter);
}

static void neighbours(void)
{
    MPI_Comm line, star;
    const long long around = rank == 1 ? 2 : 1;
    const count_type twos[] = {2, 2};
    const MPI_Datatype doubles[] = {MPI_DOUBLE, MPI_DOUBLE};
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    RUN(Neighbor_allgather, neighbor_allgather, 12, 12 * around, out, 3, MPI_INT, in, 3, MPI_INT,
        line);
    RUN(Neighbor_allgatherv, neighbor_allgatherv, 8, 8 * around, out, 2, MPI_INT, in, twos, offsets,
        MPI_INT, line);
    RUN(Neighbor_alltoall, neighbor_alltoall, 4 * around, 4 * around, out, 1, MPI_INT, in, 1,
        MPI_INT, line);
    RUN(Neighbor_alltoallw, neighbor_alltoallw, 16 * around, 16 * around, out, twos, byte_offsets,
        doubles, in, twos, byte_offsets, doubles, line);

    /* Rank 0 sends to the others, and they send nothing. */
    MPI_Dist_graph_create_adjacent(WORLD, rank != 0, (int[]){0}, (int[]){1}, rank ? 0 : 2,
                                   (int[]){1, 2}, (int[]){1, 1}, MPI_INFO_NULL, 0, &star);
    RUN(Neighbor_alltoallv, neighbor_alltoallv, IF(!rank, 12), 4LL * rank, out, counts, offsets,
        MPI_INT, in, (count_type[]){rank}, offsets, MPI_INT, star);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(plain), CASE(ignored_arguments),
                                             CASE(intercommunicator), CASE(neighbours)};
    return argc < 2 || RUN_MPI_CASE(cases, argv);
}
