/* Every rank draws the same random plan from a seed, and carries out its part. */
#include <stdint.h>

#include "test/mpi/expect.h"

#define ROUNDS 12
#define MESSAGES 24
#define LONGEST 160

static uint64_t state;

static int draw(int choices)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (unsigned)choices);
}

static int rank_in(MPI_Comm comm, int world_rank)
{
    MPI_Group group, world;
    int found;
    MPI_Comm_group(comm, &group);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_translate_ranks(world, 1, &world_rank, group, &found);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    return found;
}

static void one_round(MPI_Comm comm)
{
    static const int sizes[] = {1, 4, 8};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    MPI_Request requests[2 * MESSAGES];
    int count = 0;
    for (int tag = 0; tag < MESSAGES; tag++) {
        int source = draw(ranks), dest = draw(ranks), length = draw(LONGEST), type = draw(3);
        int send_form = draw(3), wildcard = draw(2), persistent = draw(2);
        long long bytes = (long long)length * sizes[type];
        if (rank == dest) {
            (persistent ? MPI_Recv_init : MPI_Irecv)(
                &in[(long)LONGEST * tag], LONGEST, types[type],
                wildcard ? MPI_ANY_SOURCE : rank_in(comm, source), tag, comm, &requests[count]);
            if (persistent)
                MPI_Start(&requests[count]);
            count++;
            expect(persistent ? "Start" : "Irecv", 0, bytes);
        }
        if (rank == source) {
            static const char *const names[] = {"Isend", "Issend", "Start"};
            (send_form == 0   ? MPI_Isend
             : send_form == 1 ? MPI_Issend
                              : MPI_Send_init)(out, length, types[type], rank_in(comm, dest), tag,
                                               comm, &requests[count]);
            if (send_form == 2)
                MPI_Start(&requests[count]);
            count++;
            expect(names[send_form], bytes, 0);
            expect_message(dest, tag, bytes);
        }
    }
    int indices[2 * MESSAGES], done = 0;
    for (int form = draw(3); done != MPI_UNDEFINED;) {
        if (form == 0)
            MPI_Waitany(count, requests, &done, MPI_STATUS_IGNORE);
        else if (form == 1)
            MPI_Waitsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
        else
            done = MPI_UNDEFINED + MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < count; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Request_free(&requests[i]);
}

static void exchange(void)
{
    const char *seed = getenv("TEST_SEED");
    state = strtoull(seed ? seed : "1", NULL, 10);
    for (int round = 0; round < ROUNDS; round++) {
        /* A new order of ranks each time, usually under the handle that was just freed. */
        MPI_Comm comm;
        int key = 0;
        for (int i = 0; i < ranks; i++) {
            int drawn = draw(100);
            key = i == rank ? drawn : key;
        }
        MPI_Comm_split(WORLD, 0, key, &comm);
        one_round(comm);
        MPI_Comm_free(&comm);
    }
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(exchange)};
    return argc < 2 || RUN_MPI_CASE(cases, argv);
}
