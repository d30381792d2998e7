/* Ways for a job to start, run and end. */
#include <errno.h>
#include <mpi.h>
#include <prof.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/resource.h>
#include <unistd.h>

#include "test/support/program.h"

#define WORLD MPI_COMM_WORLD

static int rank, ranks;
static char **arguments;

static void start(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
}

static void pass_round(MPI_Comm comm, int count)
{
    int here, size, data[16] = {0};
    MPI_Comm_rank(comm, &here);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv_replace(data, count, MPI_INT, (here + 1) % size, 0, MPI_ANY_SOURCE, 0, comm,
                         MPI_STATUS_IGNORE);
}

static void ring(void)
{
    start();
    pass_round(WORLD, 2);
    MPI_Barrier(WORLD);
    MPI_Finalize();
}

static void imbalance(void)
{
    start();
    MPI_Barrier(WORLD);
    PROF_START("work");
    double slept = pause_for(rank == 0 ? 0.1 : 0.3);
    PROF_STOP("work");
    MPI_Barrier(WORLD);
    if (rank == 0)
        printf("%.9f\n", slept);
    MPI_Finalize();
}

static void same_mistake_everywhere(void)
{
    start();
    if (rank > 0)
        PROF_STOP("never started");
    MPI_Finalize();
    PROF_START("left open");
}

static void no_finalize(void)
{
    start();
    exit(0);
}

static void aborts(void)
{
    start();
    PROF_START("doomed");
    MPI_Abort(WORLD, 9);
}

static void quick_exit_after_finalize(void)
{
    ring();
    _exit(0);
}

static void cannot_write(void)
{
    start();
    pass_round(WORLD, 2);
    MPI_Barrier(WORLD);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    MPI_Finalize();
}

static void much_after_finalize(void)
{
    ring();
    char name[32];
    for (int i = 0; i < 2000; i++) {
        snprintf(name, sizeof name, "late %d", i);
        PROF_START(name);
        PROF_STOP(name);
    }
}

/* Rank 1 cannot reach MPI_Finalize until rank 0's clean-up has run inside it. */
static int clean_up(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    MPI_Barrier(WORLD);
    return MPI_SUCCESS;
}

static void callback_in_finalize(void)
{
    int key;
    start();
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, &key, NULL);
    if (rank == 0)
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    else
        MPI_Barrier(WORLD);
    MPI_Finalize();
}

static jmp_buf recovery;

static void jump_out(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(recovery, 1);
}

static void jump_out_of_mpi(void)
{
    MPI_Errhandler handler;
    start();
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(recovery))
        MPI_Send(&rank, 1, MPI_INT, 99, 0, WORLD);
    MPI_Barrier(WORLD);
    if (!setjmp(recovery))
        MPI_Send(&rank, 1, MPI_INT, 99, 0, WORLD);
    PROF_START("afterwards");
    pass_round(WORLD, 1);
    PROF_STOP("afterwards");
    MPI_Finalize();
}

static void abort_at_once(MPI_Comm *comm, int *error, ...)
{
    (void)error;
    MPI_Abort(*comm, 9);
}

static void aborts_in_handler(void)
{
    MPI_Errhandler handler;
    start();
    MPI_Comm_create_errhandler(abort_at_once, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Send(&rank, 1, MPI_INT, 99, 0, WORLD);
}

static int free_inner(MPI_Comm comm, int key, void *inner, void *state)
{
    (void)comm, (void)key, (void)state;
    MPI_Comm_free(inner);
    return MPI_SUCCESS;
}

static void frees_in_callback(void)
{
    int key;
    MPI_Comm outer, inner;
    start();
    MPI_Comm_dup(WORLD, &outer);
    MPI_Comm_dup(WORLD, &inner);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_inner, &key, NULL);
    MPI_Comm_set_attr(outer, key, &inner);
    MPI_Comm_free(&outer);
    MPI_Finalize();
}

static void branch(int levels)
{
    if (levels == 0) {
        MPI_Comm_rank(WORLD, &rank);
        return;
    }
    branch(levels - 1);
    branch(levels - 1);
}

static void many_stacks(void)
{
    start();
    branch(12);
    MPI_Finalize();
}

static MPI_Datatype doomed_type;

static void *send_with_doomed_type(void *unused)
{
    static double data[6];
    MPI_Ssend(data, 2, doomed_type, 0, 0, MPI_COMM_SELF);
    return unused;
}

/* The probe proves that the send has begun. */
static void frees_type_during_send(void)
{
    pthread_t sender;
    double data[6];
    MPI_Datatype other;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &rank);
    MPI_Type_vector(3, 1, 1, MPI_DOUBLE, &doomed_type);
    MPI_Type_commit(&doomed_type);
    pthread_create(&sender, NULL, send_with_doomed_type, NULL);
    MPI_Probe(0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Type_free(&doomed_type);
    MPI_Type_contiguous(1000, MPI_DOUBLE, &other);
    MPI_Recv(data, 6, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    pthread_join(sender, NULL);
    MPI_Finalize();
}

static void *run_imbalance(void *unused)
{
    imbalance();
    return unused;
}

static void imbalance_off_main_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_imbalance, NULL);
    pthread_join(thread, NULL);
}

static void own_profiling_calls(void)
{
    MPI_File file;
    start();
    PMPI_Barrier(WORLD);
    PMPI_File_open(WORLD, "file", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    PMPI_File_write_all(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    PMPI_File_close(&file);
    PMPI_Finalize();
}

static void hidden_start(void)
{
    PMPI_Init(NULL, NULL);
    pass_round(WORLD, 2);
    MPI_Finalize();
}

static void keeps_errno(void)
{
    start();
    errno = EDOM;
    MPI_Wtime();
    MPI_Comm_test_inter(WORLD, &rank);
    CHECK(errno == EDOM);
    MPI_Finalize();
}

static void pauses(void)
{
    MPI_Comm copy;
    start();
    PROF_START("around");
    pass_round(WORLD, 1);
    MPI_Pcontrol(0);
    PROF_START("unseen");
    pass_round(WORLD, 16);
    MPI_Comm_dup(WORLD, &copy);
    pause_for(0.3);
    PROF_STOP("unseen");
    PROF_START("straddles");
    MPI_Pcontrol(1);
    pause_for(0.02);
    PROF_STOP("straddles");
    MPI_Pcontrol(2);
    pass_round(copy, 2);
    PROF_STOP("around");
    MPI_Finalize();
}

/* For four ranks. Each communicator carries messages of a length of its own. */
static void communicators(void)
{
    MPI_Comm half, copy, twin, later, inter, merged, grouped;
    MPI_Group group;
    MPI_Request request;
    start();
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Comm_set_name(half, "half");
    pass_round(half, 1 + rank % 2);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_dup(WORLD, &twin);
    pass_round(copy, 3);
    pass_round(twin, 4);
    MPI_Comm_set_name(twin, "named afterwards");
    MPI_Comm_free(&twin);
    MPI_Comm_idup(copy, &later, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    pass_round(later, 5);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &inter);
    pass_round(inter, 6);
    MPI_Intercomm_merge(inter, rank % 2, &merged);
    pass_round(merged, 7);
    MPI_Comm_group(WORLD, &group);
    MPI_Comm_create_group(WORLD, group, 0, &grouped);
    pass_round(grouped, 8);
    MPI_Finalize();
}

#define THREAD_ROUNDS 2000

static MPI_Request handed_over[2];
static pthread_barrier_t hand_over;

/* Each thread completes the receive that the other one posted. */
static void *exchange_with_self(void *number)
{
    static int data[2][8];
    int me = number != NULL;
    for (int round = 0; round < THREAD_ROUNDS; round++) {
        MPI_Request send, receive;
        MPI_Irecv(data[me], 8, MPI_INT, 0, me, MPI_COMM_SELF, &handed_over[me]);
        MPI_Isend(&rank, 1, MPI_INT, 0, me, MPI_COMM_SELF, &send);
        pthread_barrier_wait(&hand_over);
        receive = handed_over[!me];
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        pthread_barrier_wait(&hand_over);
    }
    /* Now out of step, so that one thread gets the handles that the other has just completed. */
    for (int round = 0; round < THREAD_ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Irecv(data[me], 8, MPI_INT, 0, me, MPI_COMM_SELF, &requests[0]);
        MPI_Isend(&rank, 1, MPI_INT, 0, me, MPI_COMM_SELF, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    int provided;
    pthread_t other;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    pthread_barrier_init(&hand_over, NULL, 2);
    pthread_create(&other, NULL, exchange_with_self, &other);
    exchange_with_self(NULL);
    pthread_join(other, NULL);
    MPI_Finalize();
}

static void spawns(void)
{
    MPI_Comm parent, children;
    start();
    MPI_Comm_get_parent(&parent);
    if (parent == MPI_COMM_NULL) {
        MPI_Comm_spawn(arguments[0], arguments + 1, 2, MPI_INFO_NULL, 0, WORLD, &children,
                       MPI_ERRCODES_IGNORE);
        MPI_Send(&rank, 1, MPI_INT, 1, 0, children);
        MPI_Comm_disconnect(&children);
    } else {
        if (rank == 1)
            MPI_Recv(&ranks, 1, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
        MPI_Comm_disconnect(&parent);
    }
    MPI_Finalize();
}

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
static void sessions(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    pass_round(comm, 2);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}
#else
#define sessions ring
#endif

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(ring),
                                             CASE(aborts_in_handler),
                                             CASE(frees_in_callback),
                                             CASE(many_stacks),
                                             CASE(frees_type_during_send),
                                             CASE(imbalance_off_main_thread),
                                             CASE(cannot_write),
                                             CASE(imbalance),
                                             CASE(same_mistake_everywhere),
                                             CASE(no_finalize),
                                             CASE(aborts),
                                             CASE(quick_exit_after_finalize),
                                             CASE(much_after_finalize),
                                             CASE(callback_in_finalize),
                                             CASE(jump_out_of_mpi),
                                             CASE(own_profiling_calls),
                                             CASE(hidden_start),
                                             CASE(keeps_errno),
                                             CASE(pauses),
                                             CASE(communicators),
                                             CASE(threads),
                                             CASE(spawns),
                                             CASE(sessions)};
    arguments = argv;
    RUN_CASE(cases, argc > 1 ? argv[1] : "ring");
    return 0;
}
