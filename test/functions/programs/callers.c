/* MPI calls, allocations and work below timed functions, some reached by a tail call. */
#include <mpi.h>

#include "counts.h"
#include "test/support/program.h"

static void *volatile block;
static volatile long sink;

KEPT int synchronise(void)
{
    sink++;
    return MPI_Barrier(MPI_COMM_WORLD); /* the barrier */
}

KEPT void allocate(void)
{
    block = malloc(12345);
    for (double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < start + 0.05;)
        for (int i = 0; i < 100000; i++)
            sink++;
}

KEPT void step(void)
{
    synchronise();
    allocate();
    sink++;
}

KEPT void only_on_last_rank(void)
{
    sink += 2;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    step();
    for (int i = 0; rank == size - 1 && i < 200000; i++)
        only_on_last_rank();
    MPI_Finalize();
    return 0;
}
