/* A ring in which every eighth rank also writes, and rank 37 is slow. Sleeps stand for the work, so
 * that the times hold on a machine with far fewer cores than ranks. */
#include <mpi.h>
#include <prof.h>
#include <unistd.h>

#define STEPS 2
#define LENGTH 1000

static void work(const char *name, unsigned milliseconds)
{
    PROF_START(name);
    usleep(1000 * milliseconds);
    PROF_STOP(name);
}

/* MPI's own waits would keep the cores from the ranks whose sleep has ended. */
static void meet(void)
{
    PROF_SCOPE("meet");
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int met = 0; !met; usleep(5000))
        MPI_Test(&request, &met, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static char out[LENGTH], in[LENGTH];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < STEPS; step++) {
        MPI_Sendrecv(out, LENGTH, MPI_BYTE, (rank + 1) % size, 0, in, LENGTH, MPI_BYTE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        work("compute", rank == 37 ? 1500 : 200);
        if (rank % 8 == 0)
            work("write", 800);
        meet();
    }
    MPI_Finalize();
    return 0;
}
