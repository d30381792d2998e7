/* Another PMPI tool, which makes an MPI call of its own as tools do. */
#include <mpi.h>
#include <stdio.h>

int MPI_Barrier(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    printf("the other tool saw a barrier\n");
    return PMPI_Barrier(comm);
}
