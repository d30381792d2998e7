/* Relates every rank's clock to rank 0's. */
#ifndef MPI_CLOCKS_H
#define MPI_CLOCKS_H

#include "lib/mpi/abi.h"

/* Collective, in a number of steps that grows with the logarithm of the ranks. */
void clocks_compare(MPI_Comm comm);

#endif
