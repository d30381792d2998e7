/* Two ranks allocate stated sizes, and hold their largest blocks in turn. */
#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

#include "test/support/program.h"

static void *volatile before, *volatile after;

__attribute__((noinline)) static void take_turn(int rank)
{
    void *volatile block = malloc(100000007 + (size_t)rank); /* in turn */
    pause_for(0.02);
    free(block);
}

int main(int argc, char **argv)
{
    int rank;
    void *memory;
    before = malloc(12345); /* before MPI */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Alloc_mem(7000003, MPI_INFO_NULL, &memory); /* from MPI */
    for (int turn = 0; turn < 2; turn++) {
        if (turn == rank)
            take_turn(rank);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Free_mem(memory);
    /* MPI has put its own hooks on mmap by now. */
    memory = mmap(NULL, 40960, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* mapped */
    CHECK(memory != MAP_FAILED && munmap(memory, 40960) == 0);
    /* The profiler needs memory of its own for so many requests. */
    static MPI_Request requests[3000];
    for (int i = 0; i < 3000; i++)
        MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[i]);
    static MPI_Status statuses[3000];
    MPI_Waitall(3000, requests, statuses);
    MPI_Finalize();
    after = malloc(54321); /* after MPI */
    free(before);
    if (argc > 1)
        _exit(0);
    return 0;
}
