/* Preloaded, it slows a job's network: SLOW_LATENCY seconds more, at SLOW_BANDWIDTH bytes a second.
 * It serves two ranks that use blocking sends, for which a collective is one round. */
#include <mpi.h>
#include <stdlib.h>

static void delay(int count, MPI_Datatype type)
{
    const char *latency = getenv("SLOW_LATENCY"), *bandwidth = getenv("SLOW_BANDWIDTH");
    int size;
    if (!latency || !bandwidth)
        abort();
    PMPI_Type_size(type, &size);
    double end =
        PMPI_Wtime() + strtod(latency, NULL) + (double)count * size / strtod(bandwidth, NULL);
    while (PMPI_Wtime() < end)
        continue;
}

int MPI_Send(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    delay(count, type);
    return PMPI_Send(data, count, type, peer, tag, comm);
}

int MPI_Sendrecv(const void *data, int count, MPI_Datatype type, int peer, int tag, void *room,
                 int room_count, MPI_Datatype room_type, int source, int wanted_tag, MPI_Comm comm,
                 MPI_Status *status)
{
    delay(count, type);
    return PMPI_Sendrecv(data, count, type, peer, tag, room, room_count, room_type, source,
                         wanted_tag, comm, status);
}

int MPI_Allreduce(const void *data, void *room, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm comm)
{
    delay(count, type);
    return PMPI_Allreduce(data, room, count, type, operation, comm);
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    delay(count, type);
    return PMPI_Bcast(data, count, type, root, comm);
}

int MPI_Barrier(MPI_Comm comm)
{
    delay(0, MPI_BYTE);
    return PMPI_Barrier(comm);
}
