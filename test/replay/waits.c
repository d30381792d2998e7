/* In each case one of three ranks comes late. Every rank prints when it came. */
#include <mpi.h>
#include <prof.h>
#include <pthread.h>

#include "test/support/program.h"

#define DELAY 0.12
#define LARGE (1 << 20)

static int rank, word, words[3];
static char large[LARGE];
static double came;
static MPI_Comm inter;

/* Call just before the MPI call that waits, or is waited for. */
static void arrive(int late_rank)
{
    if (rank == late_rank)
        pause_for(DELAY);
    came = seconds_on(CLOCK_MONOTONIC);
}

static void send_late(void)
{
    arrive(1);
    if (rank == 1)
        MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

static void receive(void)
{
    send_late();
    if (rank == 0)
        MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void probe(void)
{
    send_late();
    if (rank == 0) {
        MPI_Probe(1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void matched_probe(void)
{
    send_late();
    if (rank == 0) {
        MPI_Message message;
        MPI_Mprobe(1, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(&word, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    }
}

static void polling(void)
{
    send_late();
    if (rank == 0) {
        MPI_Request request;
        MPI_Irecv(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
        for (int done = 0; !done; pause_for(0.001))
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

static void *receive_on_thread(void *unused)
{
    PROF_START("thread");
    receive();
    PROF_STOP("thread");
    return unused;
}

static void thread(void)
{
    pthread_t other;
    CHECK(pthread_create(&other, NULL, receive_on_thread, NULL) == 0);
    pthread_join(other, NULL);
}

static void wait_for_two(void)
{
    MPI_Request requests[2];
    for (int from = 1; rank == 0 && from <= 2; from++)
        MPI_Irecv(&words[from], 1, MPI_INT, from, 0, MPI_COMM_WORLD, &requests[from - 1]);
    if (rank > 0)
        pause_for(DELAY);
    arrive(2);
    if (rank == 0)
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    else
        MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

static void exchange(void)
{
    arrive(1);
    if (rank < 2)
        MPI_Sendrecv(&word, 1, MPI_INT, 1 - rank, 0, words, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
}

static void receive_late(void)
{
    arrive(1);
    if (rank == 1)
        MPI_Recv(large, LARGE, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void synchronous(void)
{
    receive_late();
    if (rank == 0)
        MPI_Ssend(&word, 1, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
}

static void eager(void)
{
    receive_late();
    if (rank == 0)
        MPI_Send(&word, 1, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
}

static void large_send(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Isend(large, LARGE, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
    receive_late();
    if (rank == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void barrier(void)
{
    arrive(2);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void allreduce(void)
{
    arrive(1);
    MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

static void iallreduce(void)
{
    MPI_Request request;
    arrive(2);
    MPI_Iallreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
    if (rank != 2)
        arrive(2);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void broadcast(void)
{
    arrive(1);
    MPI_Bcast(&word, 1, MPI_INT, 1, MPI_COMM_WORLD);
}

static void reduce(void)
{
    arrive(2);
    MPI_Reduce(&word, words, 1, MPI_INT, MPI_MAX, 0, MPI_COMM_WORLD);
}

/* Rank 0 is one group, and ranks 1 and 2 are the other. */
static void across(void)
{
    arrive(2);
    MPI_Bcast(&word, 1, MPI_INT, rank == 0 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL, inter);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(receive),    CASE(probe),        CASE(matched_probe), CASE(polling),
        CASE(thread),     CASE(wait_for_two), CASE(exchange),      CASE(synchronous),
        CASE(eager),      CASE(large_send),   CASE(barrier),       CASE(allreduce),
        CASE(iallreduce), CASE(across),       CASE(broadcast),     CASE(reduce)};
    int provided;
    MPI_Comm half;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 9, &inter);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        PROF_START(cases[i].name);
        cases[i].run();
        PROF_STOP(cases[i].name);
        printf("%s %d %.9f\n", cases[i].name, rank, came);
        fflush(stdout);
    }
    MPI_Finalize();
    return 0;
}
