/* Heat spreading through a plate, split into strips of rows. Higher ranks get more rows, so the
 * report has an imbalance to show.
 *
 *     mpicc -g -O2 stencil.c -o stencil -lprofmpi
 *     mpiexec -n 2 ./stencil
 *     pprof
 */
#include <mpi.h>
#include <prof.h>
#include <stdio.h>
#include <stdlib.h>

#define COLUMNS 1024
#define STEPS 400
#define STEPS_BETWEEN_CHECKS 20

typedef double row[COLUMNS];

/* Rows 1 to `rows` are this rank's; 0 and rows + 1 are copies of its neighbours'. */
static void exchange_halos(row *plate, int rows, int above, int below)
{
    PROF_START("halo");
    MPI_Sendrecv(plate[1], COLUMNS, MPI_DOUBLE, above, 0, plate[rows + 1], COLUMNS, MPI_DOUBLE,
                 below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(plate[rows], COLUMNS, MPI_DOUBLE, below, 1, plate[0], COLUMNS, MPI_DOUBLE, above,
                 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    PROF_STOP("halo");
}

static void relax(row *next, row *plate, int rows)
{
    PROF_START("relax");
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j < COLUMNS - 1; j++)
            next[i][j] =
                (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1]) / 4;
    PROF_STOP("relax");
}

static double total_heat(row *plate, int rows)
{
    PROF_START("total heat");
    double heat = 0;
    for (int i = 1; i <= rows; i++)
        for (int j = 0; j < COLUMNS; j++)
            heat += plate[i][j];
    MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    PROF_STOP("total heat");
    return heat;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    int rows = 400 + 400 * rank / ranks;

    row *storage = calloc(2 * (size_t)(rows + 2), sizeof *storage);
    if (!storage)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    row *plate = storage, *next = storage + rows + 2;
    for (int i = 1; i <= rows; i++)
        plate[i][0] = next[i][0] = 100;

    double heat = 0;
    for (int step = 1; step <= STEPS; step++) {
        PROF_START("step");
        exchange_halos(plate, rows, above, below);
        relax(next, plate, rows);
        row *previous = plate;
        plate = next;
        next = previous;
        if (step % STEPS_BETWEEN_CHECKS == 0)
            heat = total_heat(plate, rows);
        PROF_STOP("step");
    }
    if (rank == 0)
        printf("heat after %d steps: %.1f\n", STEPS, heat);
    free(storage);
    MPI_Finalize();
    return 0;
}
