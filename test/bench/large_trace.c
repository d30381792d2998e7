/* Writes the trace of a made-up solver: large_trace FOLDER RANKS EVENTS.
 *
 * The ranks form a ring of rows. In each step they post receives from four neighbours, compute,
 * pack and send, wait for the halo, compute again and add up a residual. Work is uneven and noisy,
 * so that ranks wait for each other. It prints the totals that reports must find. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lib/base/hash.h"
#include "pprof/trace/writer.h"

#define NEIGHBOURS 4
#define KERNELS 4
#define RANKS_ON_A_HOST 32
#define STEPS_TO_A_BROADCAST 16
#define EVENTS_IN_A_STEP 59
#define CALL_NS 400
#define LATENCY_NS 2000
#define INIT_NS 20000000

enum timer {
    INIT,
    STEP,
    EXCHANGE,
    IRECV,
    PACK,
    ISEND,
    INTERIOR,
    KERNEL,
    WAITALL,
    BOUNDARY,
    ALLREDUCE,
    BCAST,
    FINALIZE,
    TIMER_COUNT,
};

static const struct {
    const char *name;
    int parent; /* or -1 for the root */
} timers[TIMER_COUNT] = {
    [INIT] = {"MPI_Init", -1},
    [STEP] = {"step", -1},
    [EXCHANGE] = {"exchange", STEP},
    [IRECV] = {"MPI_Irecv", STEP},
    [PACK] = {"pack", EXCHANGE},
    [ISEND] = {"MPI_Isend", EXCHANGE},
    [INTERIOR] = {"interior", STEP},
    [KERNEL] = {"kernel", INTERIOR},
    [WAITALL] = {"MPI_Waitall", STEP},
    [BOUNDARY] = {"boundary", STEP},
    [ALLREDUCE] = {"MPI_Allreduce", STEP},
    [BCAST] = {"MPI_Bcast", STEP},
    [FINALIZE] = {"MPI_Finalize", -1},
};

/* When things happen in one step of one rank. */
struct step {
    trace_time start, sends[NEIGHBOURS], waits, has_halo, reduces;
};

struct job {
    int ranks, row;
    size_t steps;
    trace_time *reduced; /* for each step, when the last rank joins its MPI_Allreduce */
    struct trace_writer *writer;
    uint32_t world;
    uint64_t events, messages, bytes;
};

struct rank {
    struct job *job;
    int number;
    struct thread_writer *thread;
    uint32_t nodes[TIMER_COUNT];
    uint64_t requests, collectives;
};

static int neighbour(const struct job *job, int rank, int side)
{
    int distance = side < 2 ? 1 : job->row;
    return (rank + (side % 2 ? job->ranks - distance : distance)) % job->ranks;
}

static uint64_t halo_bytes(int side)
{
    return side < 2 ? 8192 : 32768;
}

/* Up to a quarter more than usual, and the same whenever it is asked for. */
static trace_time noisy(trace_time usual, int rank, size_t step, unsigned what)
{
    uint64_t noise = hash_mix(hash_mix((uint64_t)rank + 1, step), what) >> 54;
    return usual + usual * (trace_time)noise / 4096;
}

static trace_time kernel_ns(int rank, size_t step, unsigned kernel)
{
    return noisy(rank % 37 == 5 ? 130000 : 100000, rank, step, kernel);
}

static bool broadcasts(size_t step)
{
    return step % STEPS_TO_A_BROADCAST == 0;
}

static trace_time end_of_reduction(const struct job *job, int rank, size_t step)
{
    return job->reduced[step] + noisy(8 * (trace_time)LATENCY_NS, rank, step, ALLREDUCE);
}

static trace_time end_of_step(const struct job *job, int rank, size_t step)
{
    trace_time reduced = end_of_reduction(job, rank, step);
    if (!broadcasts(step))
        return reduced + CALL_NS;
    trace_time root = end_of_reduction(job, 0, step);
    return (root > reduced ? root : reduced) + 4 * (trace_time)LATENCY_NS;
}

static struct step plan_sends(const struct job *job, int rank, size_t number)
{
    struct step step = {.start = number ? end_of_step(job, rank, number - 1) + CALL_NS : INIT_NS};
    trace_time time = step.start + (NEIGHBOURS + 1) * (trace_time)CALL_NS;
    for (unsigned kernel = 0; kernel < KERNELS; kernel++)
        time += kernel_ns(rank, number, kernel) + CALL_NS;
    for (unsigned side = 0; side < NEIGHBOURS; side++, time += CALL_NS)
        step.sends[side] = time += noisy(6000, rank, number, KERNELS + side);
    step.waits = time + CALL_NS;
    return step;
}

static struct step plan(const struct job *job, int rank, size_t number)
{
    struct step step = plan_sends(job, rank, number);
    step.has_halo = step.waits + CALL_NS;
    for (int side = 0; side < NEIGHBOURS; side++) {
        int sender = neighbour(job, rank, side ^ 1);
        trace_time arrives = plan_sends(job, sender, number).sends[side] + LATENCY_NS;
        step.has_halo = arrives > step.has_halo ? arrives : step.has_halo;
    }
    step.reduces = step.has_halo + noisy(60000, rank, number, BOUNDARY);
    return step;
}

static void add(struct rank *rank, struct event event)
{
    thread_writer_add(rank->thread, &event);
    rank->job->events++;
}

static void enter(struct rank *rank, enum timer timer, trace_time time)
{
    add(rank, (struct event){.time = time, .kind = EVENT_ENTER, .node = rank->nodes[timer]});
}

static void leave(struct rank *rank, trace_time time)
{
    add(rank, (struct event){.time = time, .kind = EVENT_LEAVE});
}

static struct event message(const struct rank *rank, enum event_kind kind, trace_time time,
                            int side, size_t step, uint64_t request)
{
    int peer = neighbour(rank->job, rank->number, kind == EVENT_SEND ? side : side ^ 1);
    return (struct event){.time = time,
                          .kind = kind,
                          .flags = kind == EVENT_RECEIVE ? EVENT_WAS_POSTED : 0,
                          .request = request,
                          .message = {peer, side, rank->job->world, halo_bytes(side), step}};
}

/* Returns when it has finished. */
static trace_time post_and_compute(struct rank *rank, trace_time time, size_t number)
{
    for (int side = 0; side < NEIGHBOURS; side++) {
        enter(rank, IRECV, (time += CALL_NS) - noisy(CALL_NS / 4, rank->number, number, side));
        add(rank, (struct event){.time = time, .kind = EVENT_POST, .request = ++rank->requests});
        leave(rank, time);
    }
    enter(rank, INTERIOR, time += CALL_NS);
    for (unsigned kernel = 0; kernel < KERNELS; kernel++, time += CALL_NS) {
        enter(rank, KERNEL, time + CALL_NS / 4);
        leave(rank, time += kernel_ns(rank->number, number, kernel));
    }
    leave(rank, time - CALL_NS / 4);
    return time;
}

static void exchange(struct rank *rank, const struct step *step, size_t number, trace_time time)
{
    enter(rank, EXCHANGE, time);
    for (int side = 0; side < NEIGHBOURS; side++) {
        enter(rank, PACK, time + CALL_NS / 8);
        leave(rank, step->sends[side] - CALL_NS / 8);
        enter(rank, ISEND, step->sends[side]);
        add(rank, message(rank, EVENT_SEND, step->sends[side], side, number, ++rank->requests));
        leave(rank, time = step->sends[side] + CALL_NS * 3 / 4);
        rank->job->messages++;
        rank->job->bytes += halo_bytes(side);
    }
    leave(rank, time + CALL_NS / 8);
}

static void collective(struct rank *rank, enum timer timer, trace_time start, trace_time end)
{
    bool has_root = timer == BCAST, is_root = rank->number == 0;
    enter(rank, timer, start);
    add(rank, (struct event){.time = end,
                             .kind = EVENT_COLLECTIVE,
                             .variety = has_root ? SHAPE_ONE_TO_ALL : SHAPE_ALL_TO_ALL,
                             .collective = {has_root ? 0 : -1, rank->job->world,
                                            !has_root || is_root ? 8 : 0,
                                            !has_root || !is_root ? 8 : 0, rank->collectives++}});
    leave(rank, end);
}

static void write_step(struct rank *rank, size_t number)
{
    struct step step = plan(rank->job, rank->number, number);
    uint64_t first_request = rank->requests + 1;
    enter(rank, STEP, step.start);
    exchange(rank, &step, number, post_and_compute(rank, step.start, number));
    enter(rank, WAITALL, step.waits);
    for (int side = 0; side < NEIGHBOURS; side++) {
        add(rank, message(rank, EVENT_RECEIVE, step.has_halo, side, number, first_request + side));
        add(rank, (struct event){.time = step.has_halo,
                                 .kind = EVENT_COMPLETE,
                                 .request = first_request + NEIGHBOURS + side});
    }
    leave(rank, step.has_halo);
    enter(rank, BOUNDARY, step.has_halo + CALL_NS / 4);
    leave(rank, step.reduces - CALL_NS / 4);
    trace_time reduced = end_of_reduction(rank->job, rank->number, number);
    trace_time end = end_of_step(rank->job, rank->number, number);
    collective(rank, ALLREDUCE, step.reduces, reduced);
    if (broadcasts(number))
        collective(rank, BCAST, reduced + CALL_NS / 4, end - CALL_NS / 4);
    leave(rank, end);
}

static void write_rank(struct job *job, int number)
{
    char host[32];
    snprintf(host, sizeof host, "node%d", number / RANKS_ON_A_HOST);
    struct rank rank = {.job = job,
                        .number = number,
                        .thread = trace_writer_thread(job->writer, (uint32_t)number, host, 0, "")};
    for (size_t i = 0; i < TIMER_COUNT; i++) {
        bool is_mpi = strncmp(timers[i].name, "MPI_", 4) == 0;
        rank.nodes[i] = thread_writer_node(
            rank.thread, timers[i].parent < 0 ? 0 : rank.nodes[timers[i].parent],
            trace_writer_name(job->writer, timers[i].name, is_mpi ? GROUP_MPI : GROUP_USER));
    }
    add(&rank, (struct event){.kind = EVENT_ENTER});
    enter(&rank, INIT, noisy(INIT_NS / 8, number, 0, INIT));
    leave(&rank, INIT_NS - CALL_NS);
    for (size_t step = 0; step < job->steps; step++)
        write_step(&rank, step);
    enter(&rank, FINALIZE, end_of_step(job, number, job->steps - 1) + CALL_NS);
    leave(&rank, job->reduced[job->steps - 1] + INIT_NS / 4);
    leave(&rank, job->reduced[job->steps - 1] + INIT_NS / 2);
}

int main(int argc, char **argv)
{
    struct job job = {.ranks = argc == 4 ? (int)strtol(argv[2], NULL, 10) : 0, .row = 1};
    if (job.ranks < 2 || (mkdir(argv[1], 0777) != 0 && errno != EEXIST)) {
        fputs("usage: large_trace FOLDER RANKS EVENTS, with a new folder and 2 ranks or more\n",
              stderr);
        return 2;
    }
    while (job.row * job.row * 2 < job.ranks)
        job.row++;
    job.steps = (size_t)(strtod(argv[3], NULL) / EVENTS_IN_A_STEP / job.ranks) + 1;
    job.reduced = allocate(job.steps, sizeof *job.reduced);
    for (size_t step = 0; step < job.steps; step++)
        for (int rank = 0; rank < job.ranks; rank++) {
            trace_time joins = plan(&job, rank, step).reduces;
            job.reduced[step] = joins > job.reduced[step] ? joins : job.reduced[step];
        }

    job.writer = trace_writer_open(argv[1], (uint32_t)job.ranks);
    trace_writer_describe(job.writer, "program", "solver");
    job.world = trace_writer_communicator(
        job.writer, &(struct communicator){
                        .identity = 1, .name = "MPI_COMM_WORLD", .size = (uint64_t)job.ranks});
    for (int rank = 0; rank < job.ranks; rank++)
        write_rank(&job, rank);
    printf("events %" PRIu64 "\nsteps %zu\nmessages %" PRIu64 "\nbytes %" PRIu64 "\nseconds %.9f\n",
           job.events, job.steps, job.messages, job.bytes,
           ((double)job.reduced[job.steps - 1] + INIT_NS / 2.0) / 1e9);
    free(job.reduced);
    if (trace_writer_close(job.writer))
        return 0;
    perror(argv[1]);
    return 1;
}
