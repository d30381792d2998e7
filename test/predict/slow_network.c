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

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    delay(count, datatype);
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                 void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                 MPI_Comm comm, MPI_Status *status)
{
    delay(sendcount, sendtype);
    return PMPI_Sendrecv(sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype,
                         source, recvtag, comm, status);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    delay(count, datatype);
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    delay(count, datatype);
    return PMPI_Bcast(buffer, count, datatype, root, comm);
}

int MPI_Barrier(MPI_Comm comm)
{
    delay(0, MPI_BYTE);
    return PMPI_Barrier(comm);
}
