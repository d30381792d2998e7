/* Rank 1 completes its receives in a random order, with and without wildcards. Each message's
 * length is its own, so a wrong pairing shows. The communicator runs backwards and is freed early.
 */
#include <mpi.h>

#include "test/support/program.h"

#define ROUNDS 60
#define MESSAGES 6

static void receive(MPI_Comm comm, const int *tags, unsigned *seed)
{
    static char room[MESSAGES][ROUNDS * MESSAGES + 1];
    MPI_Request requests[MESSAGES], cancelled;
    for (int i = 0; i < MESSAGES; i++) {
        int source = rand_r(seed) % 3 ? 1 : MPI_ANY_SOURCE,
            tag = rand_r(seed) % 3 ? tags[i] : MPI_ANY_TAG;
        requests[i] = MPI_REQUEST_NULL;
        if (rand_r(seed) % 5)
            MPI_Irecv(room[i], sizeof room[i], MPI_CHAR, source, tag, comm, &requests[i]);
        else
            MPI_Recv(room[i], sizeof room[i], MPI_CHAR, source, tag, comm, MPI_STATUS_IGNORE);
    }
    MPI_Irecv(&(char){0}, 1, MPI_CHAR, 1, 0, comm, &cancelled);
    MPI_Cancel(&cancelled);
    MPI_Wait(&cancelled, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    for (int i = 0; i < MESSAGES; i++)
        MPI_Wait(&requests[rand_r(seed) % MESSAGES], MPI_STATUS_IGNORE);
    for (int done = 0, which[MESSAGES]; done != MPI_UNDEFINED;)
        MPI_Waitsome(MESSAGES, requests, &done, which, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
    static char bytes[ROUNDS * MESSAGES + 1];
    int rank;
    unsigned tag_seed = 1, seed = 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
        int tags[MESSAGES];
        for (int i = 0; i < MESSAGES; i++)
            tags[i] = rand_r(&tag_seed) % 2;
        for (int i = 0; rank == 0 && i < MESSAGES; i++)
            MPI_Send(bytes, round * MESSAGES + i + 1, MPI_CHAR, 0, tags[i], comm);
        if (rank == 0)
            MPI_Comm_free(&comm);
        else
            receive(comm, tags, &seed);
    }
    return MPI_Finalize();
}
