/* What a late receiver costs in memory. Rank 0 sends a million short messages to rank 1, which is
 * either ready for them or still waiting for another message. MPI must then keep them all.
 *
 *     mpicc -g -O2 flood.c -o flood
 *     mpiexec -n 2 profrun --heap -o ready ./flood ready
 *     mpiexec -n 2 profrun --heap -o late ./flood late
 *     pprof heap ready late
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_SIZE ((size_t)64 << 20)
/* A ready receiver says so after this many, or a fast sender would flood it too. */
#define WINDOW 100

enum tag {
    TAG_DATA,
    TAG_READY,
    TAG_LAST
};

static char *blocks[2];

/* The same in both runs: 128 MiB in two blocks. */
static void allocate_work_space(void)
{
    for (int i = 0; i < 2; i++) {
        blocks[i] = malloc(BLOCK_SIZE);
        if (!blocks[i]) {
            fputs("flood: out of memory\n", stderr);
            MPI_Abort(MPI_COMM_WORLD, 1);
            return;
        }
        memset(blocks[i], 1, BLOCK_SIZE);
    }
}

static void send_all(long count, int is_late)
{
    for (long i = 0; i < count; i++) {
        if (!is_late && i % WINDOW == 0)
            MPI_Recv(NULL, 0, MPI_BYTE, 1, TAG_READY, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(blocks[i % 2], 8, MPI_BYTE, 1, TAG_DATA, MPI_COMM_WORLD);
    }
    MPI_Send(NULL, 0, MPI_BYTE, 1, TAG_LAST, MPI_COMM_WORLD);
}

static void wait_for_last(void)
{
    MPI_Recv(NULL, 0, MPI_BYTE, 0, TAG_LAST, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* A receiver that merely slept would stall the sender. MPI queues only while it is being called. */
static void receive_all(long count, int is_late)
{
    if (is_late)
        wait_for_last();
    for (long i = 0; i < count; i++) {
        if (!is_late && i % WINDOW == 0)
            MPI_Send(NULL, 0, MPI_BYTE, 0, TAG_READY, MPI_COMM_WORLD);
        MPI_Recv(blocks[i % 2], 8, MPI_BYTE, 0, TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (!is_late)
        wait_for_last();
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *mode = argc > 1 ? argv[1] : "late";
    int is_late = strcmp(mode, "late") == 0;
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 1000000;
    if (ranks < 2 || count < 1 || (!is_late && strcmp(mode, "ready") != 0)) {
        if (rank == 0)
            fputs("usage: mpiexec -n 2 flood [ready|late] [MESSAGES]\n", stderr);
        MPI_Finalize();
        return 2;
    }

    allocate_work_space();
    if (rank == 0)
        send_all(count, is_late);
    else if (rank == 1)
        receive_all(count, is_late);
    free(blocks[0]);
    free(blocks[1]);
    MPI_Finalize();
    return 0;
}
