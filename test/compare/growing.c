/* Its heap follows known laws of the size n and of the number of ranks. */
#include <math.h>
#include <mpi.h>
#include <stdlib.h>

static void *volatile cells, *volatile faces, *volatile peers;

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double share = strtod(argv[1], NULL) / ranks;
    cells = malloc((size_t)(800 * share));                                  /* CELLS */
    faces = malloc((size_t)(4800 * pow(share, 2.0 / 3)));                   /* FACES */
    peers = rank + 1 == ranks ? malloc((size_t)ranks * 1000 * 1000) : NULL; /* PEERS */
    MPI_Finalize();
    return 0;
}
