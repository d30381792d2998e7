/* Messages that are hard to pair. Each has its own length, and holds that and its sender, so
 * the receiver can print what really arrived where. */
#include <mpi.h>

#include "test/support/program.h"

#define ROOM 200
#define BURST 6

struct letter {
    int sender, length;
    char padding[ROOM];
};

static int rank, letters_made;
static struct letter sent[ROOM], got[ROOM];

static struct letter *new_letter(void)
{
    struct letter *letter = &sent[letters_made];
    *letter = (struct letter){.sender = rank, .length = 8 + letters_made++};
    return letter;
}

static void send_to(int peer, int tag, MPI_Comm comm)
{
    struct letter *letter = new_letter();
    MPI_Send(letter, letter->length, MPI_BYTE, peer, tag, comm);
}

static void post(int slot, int peer, int tag, MPI_Comm comm, MPI_Request *request)
{
    MPI_Irecv(&got[slot], sizeof *got, MPI_BYTE, peer, tag, comm, request);
}

static void announce(int slot)
{
    printf("got %d %d %d\n", got[slot].sender, rank, got[slot].length);
    fflush(stdout);
}

static void receive_from(int peer, int tag, MPI_Comm comm)
{
    MPI_Recv(got, sizeof *got, MPI_BYTE, peer, tag, comm, MPI_STATUS_IGNORE);
    announce(0);
}

static void wildcards(void)
{
    for (int i = 0; i < (rank ? BURST : 2 * BURST); i++)
        if (rank)
            send_to(0, i % 2, MPI_COMM_WORLD);
        else
            receive_from(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD);
}

static void send_burst(int tag)
{
    for (int i = 0; rank == 1 && i < BURST; i++)
        send_to(0, tag, MPI_COMM_WORLD);
}

static void out_of_order(void)
{
    MPI_Request requests[BURST];
    send_burst(2);
    if (rank != 0)
        return;
    for (int i = 0; i < BURST - 1; i++)
        post(i + 1, i % 2 ? MPI_ANY_SOURCE : 1, i % 3 ? 2 : MPI_ANY_TAG, MPI_COMM_WORLD,
             &requests[i]);
    receive_from(1, 2, MPI_COMM_WORLD);
    for (int i = BURST - 1; i-- > 0;) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        announce(i + 1);
    }
}

static void wait_some(void)
{
    MPI_Request requests[BURST];
    int indices[BURST], count;
    send_burst(3);
    for (int i = BURST; rank == 0 && i-- > 0;)
        post(i, 1, 3, MPI_COMM_WORLD, &requests[i]);
    for (int done = 0; rank == 0 && done < BURST; done += count) {
        MPI_Waitsome(BURST, requests, &count, indices, MPI_STATUSES_IGNORE);
        for (int i = 0; i < count; i++)
            announce(indices[i]);
    }
}

static void cancel(void)
{
    if (rank == 0) {
        MPI_Request request;
        post(0, 1, 4, MPI_COMM_WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        send_to(0, 4, MPI_COMM_WORLD);
    if (rank == 0)
        receive_from(1, 4, MPI_COMM_WORLD);
}

static void freed_send(void)
{
    if (rank == 1) {
        MPI_Request request;
        struct letter *letter = new_letter();
        MPI_Isend(letter, letter->length, MPI_BYTE, 2, 5, MPI_COMM_WORLD, &request);
        MPI_Request_free(&request);
    }
    if (rank == 2)
        receive_from(1, 5, MPI_COMM_WORLD);
}

static void persistent(void)
{
    MPI_Request request;
    struct letter *letter = new_letter();
    if (rank == 0)
        return;
    if (rank == 1)
        MPI_Send_init(letter, letter->length, MPI_BYTE, 2, 6, MPI_COMM_WORLD, &request);
    else
        MPI_Recv_init(got, sizeof *got, MPI_BYTE, 1, 6, MPI_COMM_WORLD, &request);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (rank == 2)
            announce(0);
    }
    MPI_Request_free(&request);
}

static void matched_probes(void)
{
    MPI_Message messages[BURST];
    send_burst(7);
    for (int i = 0; rank == 0 && i < BURST; i++)
        for (int found = 0; !found;)
            if (i % 2)
                MPI_Improbe(1, 7, MPI_COMM_WORLD, &found, &messages[i], MPI_STATUS_IGNORE);
            else
                found = !MPI_Mprobe(1, 7, MPI_COMM_WORLD, &messages[i], MPI_STATUS_IGNORE);
    for (int i = BURST; rank == 0 && i-- > 0;) {
        MPI_Request request;
        if (i % 3) {
            MPI_Mrecv(got, sizeof *got, MPI_BYTE, &messages[i], MPI_STATUS_IGNORE);
        } else {
            MPI_Imrecv(got, sizeof *got, MPI_BYTE, &messages[i], &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        announce(0);
    }
}

/* The handle comes back each time, with the ranks in another order. */
static void reused_communicators(void)
{
    for (int round = 0; round < 3; round++) {
        MPI_Comm comm;
        int own = (rank + round) % 3;
        MPI_Comm_split(MPI_COMM_WORLD, 0, own, &comm);
        if (own == 0)
            send_to(1, 0, comm);
        if (own == 1)
            receive_from(0, 0, comm);
        MPI_Barrier(comm);
        MPI_Comm_free(&comm);
    }
}

static void intercommunicator(void)
{
    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 9, &inter);
    if (rank == 0) {
        send_to(1, 0, inter);
        receive_from(MPI_ANY_SOURCE, 0, inter);
    } else if (rank == 1) {
        send_to(0, 0, inter);
    } else {
        receive_from(0, 0, inter);
    }
    MPI_Barrier(inter);
}

static void file(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    for (int i = 0; i < 2; i++)
        MPI_File_write_at_all(file, 300 * i + 100 * rank, sent, 100, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 100L * rank, got, 50, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    static void (*const cases[])(void) = {
        wildcards,      out_of_order,         wait_some,         cancel, freed_send, persistent,
        matched_probes, reused_communicators, intercommunicator, file};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cases[i]();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
