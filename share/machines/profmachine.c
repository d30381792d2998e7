/* Measures the network between the ranks of a job, and writes a machine file for `pprof predict`.
 * It needs only MPI: mpicc -O2 profmachine.c -o profmachine
 *
 * Rank 0 plays ping-pong with a rank on its own host, and with one on another. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SHORTEST 1024
#define LONGEST (4 << 20)
#define BATCHES 9
#define BATCH_SECONDS 0.004
/* A send that needs no receive completes well within this. */
#define PATIENCE_SECONDS 0.02

enum tag {
    TAG_ORDER,
    TAG_DATA,
    TAG_RELEASE,
};

enum task {
    TASK_STOP,
    TASK_ECHO,
    TASK_RECEIVE_LATE,
};

struct order {
    int task, bytes, repeats;
};

static char buffer[LONGEST];

static void give_order(int peer, enum task task, int bytes, int repeats)
{
    struct order order = {task, bytes, repeats};
    MPI_Send(&order, sizeof order, MPI_BYTE, peer, TAG_ORDER, MPI_COMM_WORLD);
}

/* Sleeps between looks if `may_idle`, so as to leave the cores to the two ranks that measure. */
static struct order take_order(bool may_idle)
{
    for (int has_come = !may_idle; !has_come;) {
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        MPI_Iprobe(0, TAG_ORDER, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    }
    struct order order;
    MPI_Recv(&order, sizeof order, MPI_BYTE, 0, TAG_ORDER, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return order;
}

static void serve(void)
{
    for (struct order order = take_order(true); order.task != TASK_STOP;
         order = take_order(false)) {
        if (order.task == TASK_RECEIVE_LATE)
            MPI_Recv(NULL, 0, MPI_BYTE, 0, TAG_RELEASE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < order.repeats; i++) {
            MPI_Recv(buffer, order.bytes, MPI_BYTE, 0, TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            if (order.task == TASK_ECHO)
                MPI_Send(buffer, order.bytes, MPI_BYTE, 0, TAG_DATA, MPI_COMM_WORLD);
        }
    }
}

/* The mean time of one way. The first round only brings the two together. */
static double time_batch(int peer, int bytes, int repeats)
{
    double start = 0;
    give_order(peer, TASK_ECHO, bytes, repeats + 1);
    for (int i = 0; i <= repeats; i++) {
        if (i == 1)
            start = MPI_Wtime();
        MPI_Send(buffer, bytes, MPI_BYTE, peer, TAG_DATA, MPI_COMM_WORLD);
        MPI_Recv(buffer, bytes, MPI_BYTE, peer, TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return (MPI_Wtime() - start) / (2.0 * repeats);
}

static int compare_times(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The first quartile, which leaves out what other processes disturbed. */
static double usual_time(int peer, int bytes)
{
    double times[BATCHES], guess = time_batch(peer, bytes, 1);
    int repeats = 1 + (int)(BATCH_SECONDS / (2 * guess + 1e-7));
    for (int i = 0; i < BATCHES; i++)
        times[i] = time_batch(peer, bytes, repeats);
    qsort(times, BATCHES, sizeof *times, compare_times);
    return times[BATCHES / 4];
}

static bool completes_unreceived(int peer, int bytes)
{
    MPI_Request request;
    int is_complete = 0;
    give_order(peer, TASK_RECEIVE_LATE, bytes, 1);
    MPI_Isend(buffer, bytes, MPI_BYTE, peer, TAG_DATA, MPI_COMM_WORLD, &request);
    for (double end = MPI_Wtime() + PATIENCE_SECONDS; !is_complete && MPI_Wtime() < end;)
        MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE);
    MPI_Send(NULL, 0, MPI_BYTE, peer, TAG_RELEASE, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return is_complete;
}

/* A size gets a second try, in case either rank lost its core during the first. */
static int eager_limit(int peer)
{
    int eager = 0;
    for (int waiting = LONGEST + 1; waiting - eager > 1;) {
        int bytes = eager + (waiting - eager) / 2;
        bool is_eager = false;
        for (int tries = 0; tries < 2 && !is_eager; tries++)
            is_eager = completes_unreceived(peer, bytes);
        *(is_eager ? &eager : &waiting) = bytes;
    }
    return eager;
}

static void describe_link(FILE *out, const char *reach, int peer)
{
    double latency = usual_time(peer, 0);
    fprintf(out, "\nlatency.%s = %.3f us\nbandwidth.%s = ", reach, latency * 1e6, reach);
    for (int bytes = SHORTEST; bytes <= LONGEST; bytes *= 4) {
        double time = usual_time(peer, bytes);
        /* Noise may make a short message look as fast as an empty one. */
        double transfer = time - latency > time / 10 ? time - latency : time / 10;
        fprintf(out, "%s%.4g MB/s", bytes > SHORTEST ? ", " : "", bytes / transfer / 1e6);
        if (bytes > SHORTEST)
            fprintf(out, " from %d KiB", bytes / 2 / 1024);
    }
    int limit = eager_limit(peer);
    if (limit == LONGEST)
        fprintf(out, "\neager-limit.%s = unlimited\n", reach);
    else
        fprintf(out, "\neager-limit.%s = %d\n", reach, limit);
    give_order(peer, TASK_STOP, 0, 0);
}

/* `near` and `far` are ranks, or `size` if there is none. */
static void describe(FILE *out, int size, int near, int far)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING], host[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_library_version(library, &length);
    MPI_Get_processor_name(host, &length);
    fprintf(out, "# Measured by profmachine on %s, with %.*s\n", host,
            (int)strcspn(library, ",\r\n"), library);
    if (near < size)
        describe_link(out, "inside", near);
    else
        fputs("\n# To measure inside a host too, put two ranks on the first.\n", out);
    if (far < size)
        describe_link(out, "between", far);
    else
        fputs("\n# To measure between hosts too, run on two of them.\n", out);
    for (int rank = 1; rank < size; rank++)
        if (rank != near && rank != far)
            give_order(rank, TASK_STOP, 0, 0);
}

/* The lowest other rank on rank 0's host, and the lowest elsewhere. */
static void find_peers(int rank, int size, int peers[2])
{
    MPI_Comm host;
    int first = rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &host);
    MPI_Bcast(&first, 1, MPI_INT, 0, host);
    MPI_Comm_free(&host);
    int own[2] = {rank > 0 && first == 0 ? rank : size, first > 0 ? rank : size};
    MPI_Allreduce(own, peers, 2, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
}

/* NULL, after saying why, if there is to be no measuring. */
static FILE *open_output(int argc, char **argv, int size)
{
    if (argc != 1 && (argc != 3 || strcmp(argv[1], "-o") != 0)) {
        fputs("profmachine: usage: mpiexec -n 2 profmachine [-o FILE]\n", stderr);
        return NULL;
    }
    if (size < 2) {
        fputs("profmachine: this job has one rank, and a network needs two: run `mpiexec -n 2 "
              "profmachine`, with the mpiexec of the MPI that it uses (see --mpi)\n",
              stderr);
        return NULL;
    }
    FILE *out = argc == 3 ? fopen(argv[2], "w") : stdout;
    if (!out)
        fprintf(stderr, "profmachine: cannot write %s: %s\n", argv[2], strerror(errno));
    return out;
}

int main(int argc, char **argv)
{
    int rank, size, peers[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    FILE *out = rank == 0 ? open_output(argc, argv, size) : NULL;
    int goes_on = out != NULL;
    MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
    int status = rank == 0 && !goes_on ? 2 : 0;
    if (goes_on) {
        memset(buffer, 1, sizeof buffer);
        find_peers(rank, size, peers);
        if (out)
            describe(out, size, peers[0], peers[1]);
        else
            serve();
    }
    if (out && (out == stdout ? fflush(out) : fclose(out)) != 0) {
        fprintf(stderr, "profmachine: cannot write the machine file: %s\n", strerror(errno));
        status = 2;
    }
    MPI_Finalize();
    return status;
}
