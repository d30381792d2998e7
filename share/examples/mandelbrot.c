/* Zooms in on the Mandelbrot set, and measures its area in each frame. docs/tutorial.md finds out
 * why two ranks are hardly faster than one. */
#include <mpi.h>
#include <prof.h>
#include <stdio.h>

#define FRAMES 20
#define ROWS 200
#define COLUMNS 400
#define MOST_STEPS 500

static int owner_of(int row, int ranks)
{
    return row * ranks / ROWS;
}

static int is_inside(double x, double y)
{
    double re = 0, im = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        double next = re * re - im * im + x;
        im = 2 * re * im + y;
        re = next;
        if (re * re + im * im > 4)
            return 0;
    }
    return 1;
}

static long render(double width, int rank, int ranks)
{
    PROF_SCOPE("render");
    long inside = 0;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; owner_of(row, ranks) == rank && column < COLUMNS; column++)
            inside += is_inside(width * column / COLUMNS - width / 2 - 0.5, width * row / COLUMNS);
    return inside;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long inside = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        PROF_SCOPE("frame");
        inside = render(3.0 - 0.02 * frame, rank, ranks);
        MPI_Allreduce(MPI_IN_PLACE, &inside, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%ld points of the last frame are inside\n", inside);
    MPI_Finalize();
    return 0;
}
