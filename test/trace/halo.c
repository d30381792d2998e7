/* A ring of ranks that exchange halos and add up a residual. */
#include <mpi.h>

#define STEPS 500
#define HALO 300

int main(int argc, char **argv)
{
    static double out[HALO], in[HALO];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    for (int step = 0; step < STEPS; step++) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(in, HALO, MPI_DOUBLE, previous, 1, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, HALO, MPI_DOUBLE, next, 1, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        MPI_Sendrecv(out, 1, MPI_DOUBLE, previous, 2, in, 1, MPI_DOUBLE, next, 2, MPI_COMM_WORLD,
                     statuses);
        if (step % 4 == 0)
            MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
