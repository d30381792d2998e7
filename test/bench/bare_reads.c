/* Preloaded, it does the least that any tool must do to time a poll: two reads of the counter. */
#include <mpi.h>

#include "lib/base/clock.h"

static volatile uint64_t ticks;

int MPI_Testany(int count, MPI_Request array_of_requests[], int *indx, int *flag,
                MPI_Status *status)
{
    ticks -= cycle_counter();
    int result = PMPI_Testany(count, array_of_requests, indx, flag, status);
    ticks += cycle_counter();
    return result;
}
