/* A little of everything that the viewer shows: tour STEPS. Higher ranks have more work. */
#include <mpi.h>
#include <prof.h>
#include <pthread.h>
#include <stdlib.h>

#define CELLS 4096
#define STEPS_TO_A_CHECKPOINT 10

static volatile double sink;

static void work(long rounds)
{
    for (long i = 0; i < rounds; i++)
        sink = sink * 0.5 + 1;
}

static void *help(void *unused)
{
    PROF_START("boundary");
    work(100000);
    PROF_STOP("boundary");
    return unused;
}

static void solve(int rank)
{
    pthread_t helper;
    PROF_START("solve");
    pthread_create(&helper, NULL, help, NULL);
    PROF_START("interior");
    work(300000 + 100000L * rank);
    PROF_STOP("interior");
    pthread_join(helper, NULL);
    PROF_STOP("solve");
}

static void exchange(double *cells, int rank, int size)
{
    PROF_START("exchange");
    MPI_Sendrecv_replace(cells, CELLS, MPI_DOUBLE, (rank + 1) % size, 7, /* the halo */
                         (rank + size - 1) % size, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    PROF_STOP("exchange");
}

int main(int argc, char **argv)
{
    int rank, size, level, steps = atoi(argv[1]);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "tour.out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    double *cells = calloc(1 << 20, (size_t)(rank + 1) * sizeof *cells); /* the grid */
    for (int step = 0; step < steps; step++) {
        double residual = 1.0 / (step + 1);
        PROF_START("step");
        solve(rank);
        exchange(cells, rank, size);
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        PROF_EVENT("residual", residual);
        if (step % STEPS_TO_A_CHECKPOINT == 0)
            MPI_File_write_at(file, (MPI_Offset)rank * CELLS * 8, cells, CELLS, MPI_DOUBLE,
                              MPI_STATUS_IGNORE);
        PROF_STOP("step");
    }
    free(cells);
    MPI_File_close(&file);
    return MPI_Finalize();
}
