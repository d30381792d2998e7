/* Built under two names, with the same code at the same offset. */
#include <mpi.h>

static int NAME(void)
{
    return MPI_Barrier(MPI_COMM_SELF) + 1; /* @barrier */
}

int (*entry)(void) = NAME;
