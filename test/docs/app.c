/* The ./app of the manual's commands. With APP_STAYS set, it runs until it is killed. */
#include <mpi.h>
#include <prof.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static double solve(double *cells, int count)
{
    PROF_SCOPE("solve");
    double sum = 0;
    for (int round = 0; round < 8; round++)
        for (int i = 0; i < count; i++)
            sum += cells[i] += 1.0 / (i + round + 1);
    return sum;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *size = getenv("APP_SIZE");
    int count = size ? atoi(size) : 20000;
    double *cells = calloc((size_t)count, sizeof *cells);
    for (int step = 0; step < 200; step++) {
        PROF_SCOPE("step");
        double sum = solve(cells, count);
        MPI_Sendrecv_replace(cells, 100, MPI_DOUBLE, (rank + 1) % ranks, 0,
                             (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (getenv("APP_STAYS")) {
        printf("ready %d\n", (int)getpid());
        fflush(stdout);
        for (;;) {
            usleep(10000);
            MPI_Barrier(MPI_COMM_WORLD);
        }
    }
    free(cells);
    MPI_Finalize();
    return 0;
}
