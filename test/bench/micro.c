/* Loops that `make bench` times. Each prints nanoseconds for one operation, and F, the time of two
 * plain reads of the cycle counter, as medians over batches that alternate between the two. */
#include <mpi.h>
#include <prof.h>
#include <pthread.h>

#include "lib/base/clock.h"
#include "test/support/program.h"

#define BATCHES 41
#define BATCHES_FOR_MEAN 401
#define ROUNDS 10000
#define SIBLINGS 1000
#define OUTSTANDING 100000

/* Expands `step` for 1,000 different literals. */
#define FIVE(step, p) step(p "0") step(p "1") step(p "2") step(p "3") step(p "4")
#define TEN(step, p) FIVE(step, p "a") FIVE(step, p "b")
#define TWENTY(step, p) TEN(step, p "a") TEN(step, p "b")
#define FORTY(step, p) TWENTY(step, p "a") TWENTY(step, p "b")
#define HUNDRED(step, p) FORTY(step, p "a") FORTY(step, p "b") TWENTY(step, p "c")
#define TWO_HUNDRED(step, p) HUNDRED(step, p "a") HUNDRED(step, p "b")
#define FIVE_HUNDRED(step, p) TWO_HUNDRED(step, p "a") TWO_HUNDRED(step, p "b") HUNDRED(step, p "c")
#define THOUSAND(step) FIVE_HUNDRED(step, "timer a") FIVE_HUNDRED(step, "timer b")
#define PAIR(name)                                                                                 \
    PROF_START(name);                                                                              \
    PROF_STOP(name);
#define ELEMENT(name) name,

static const char *const names[SIBLINGS] = {THOUSAND(ELEMENT)};
static int data[4];

static void floor_loop(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        __asm__ volatile("" : : "r"(cycle_counter()));
        __asm__ volatile("" : : "r"(cycle_counter()));
    }
}

static int compare(const void *first, const void *second)
{
    return (*(const double *)first > *(const double *)second) -
           (*(const double *)first < *(const double *)second);
}

static double nanoseconds_each(void (*loop)(void), int rounds)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    loop();
    return (seconds_on(CLOCK_MONOTONIC) - start) * 1e9 / rounds;
}

/* `bare` is the same work without the tool, or NULL if there is none. */
static void measure(void (*loop)(void), void (*bare)(void), int rounds)
{
    /* The median would miss the rare batch in which a trace is written. */
    int batches = getenv("BENCH_MEAN") ? BATCHES_FOR_MEAN : BATCHES;
    double added[BATCHES_FOR_MEAN], floors[BATCHES_FOR_MEAN], mean = 0;
    loop();
    for (int batch = 0; batch < batches; batch++) {
        floors[batch] = nanoseconds_each(floor_loop, ROUNDS);
        added[batch] = nanoseconds_each(loop, rounds) - (bare ? nanoseconds_each(bare, rounds) : 0);
        mean += added[batch] / batches;
    }
    qsort(added, (size_t)batches, sizeof *added, compare);
    qsort(floors, (size_t)batches, sizeof *floors, compare);
    printf("result %f %f\n", batches == BATCHES ? added[batches / 2] : mean, floors[batches / 2]);
}

#define TIMER_CASE(name, body)                                                                     \
    static void name##_loop(void)                                                                  \
    {                                                                                              \
        body                                                                                       \
    }                                                                                              \
    static void name(void)                                                                         \
    {                                                                                              \
        PROF_START("outer");                                                                       \
        measure(name##_loop, NULL, ROUNDS);                                                        \
        PROF_STOP("outer");                                                                        \
    }

static char buffer[] = "a name made at run time";
static const char *shuffled[ROUNDS];

TIMER_CASE(pair, for (int i = 0; i < ROUNDS; i++){PAIR("work")})
TIMER_CASE(run_time_name, for (int i = 0; i < ROUNDS; i++){PAIR(buffer)})
TIMER_CASE(siblings, for (int i = 0; i < ROUNDS / SIBLINGS; i++) for (int j = 0; j < SIBLINGS;
                                                                      j++){PAIR(names[j])})
TIMER_CASE(siblings_unrolled, for (int i = 0; i < ROUNDS / SIBLINGS; i++){THOUSAND(PAIR)})
TIMER_CASE(siblings_shuffled, for (int i = 0; i < ROUNDS; i++){PAIR(shuffled[i])})

static __attribute__((noinline)) void scope_loop(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        PROF_SCOPE("work");
    }
}

static void scope(void)
{
    measure(scope_loop, NULL, ROUNDS);
}

static void group_off(void)
{
    PROF_GROUP("work", "detail");
    PROF_GROUP_OFF("detail");
    pair();
}

static void *keep_timing(void *unused)
{
    for (;;)
        pair_loop();
    return unused;
}

static void two_threads(void)
{
    pthread_t other;
    pthread_create(&other, NULL, keep_timing, NULL);
    pause_for(0.01);
    pair();
}

/* For uftrace, which times the functions of a file that is built with -pg. */
void traced_function(void);
void untraced_function(void);

static void traced_loop(void)
{
    for (int i = 0; i < ROUNDS; i++)
        traced_function();
}

static void untraced_loop(void)
{
    for (int i = 0; i < ROUNDS; i++)
        untraced_function();
}

static void function(void)
{
    measure(traced_loop, untraced_loop, ROUNDS);
}

/* The same loop through MPI_ and through PMPI_, which no tool sees. */
#define MPI_CASE(name, rounds, prepare)                                                            \
    static void name##_loop(void)                                                                  \
    {                                                                                              \
        name##_body(MPI_)                                                                          \
    }                                                                                              \
    static void name##_bare(void)                                                                  \
    {                                                                                              \
        name##_body(PMPI_)                                                                         \
    }                                                                                              \
    static void name(void)                                                                         \
    {                                                                                              \
        MPI_Init(NULL, NULL);                                                                      \
        prepare;                                                                                   \
        measure(name##_loop, name##_bare, rounds);                                                 \
        cancel_waiting();                                                                          \
        MPI_Finalize();                                                                            \
    }

#define WORLD MPI_COMM_WORLD
#define REPEAT for (int i = 0; i < ROUNDS; i++)

static MPI_Request waiting[2 * OUTSTANDING], requests[2];
static int waiting_count, flag;

/* Receives that stay outstanding for the whole measurement. */
static void post_waiting(int count, bool matched)
{
    for (waiting_count = 0; waiting_count < count; waiting_count++) {
        MPI_Irecv(data + 2, 1, MPI_INT, 0, 9, WORLD, &waiting[waiting_count]);
        /* Otherwise MPI would search them all for every message. */
        if (matched)
            MPI_Send(data, 1, MPI_INT, 0, 9, WORLD);
    }
}

static void cancel_waiting(void)
{
    for (int i = 0, done; i < waiting_count; i++) {
        MPI_Test(&waiting[i], &done, MPI_STATUS_IGNORE);
        if (!done) {
            MPI_Cancel(&waiting[i]);
            MPI_Wait(&waiting[i], MPI_STATUS_IGNORE);
        }
    }
}

#define comm_rank_body(P) REPEAT P##Comm_rank(WORLD, data);
MPI_CASE(comm_rank, ROUNDS, )

#define send_nowhere_body(P) REPEAT P##Send(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
MPI_CASE(send_nowhere, ROUNDS, )

/* Only the send is measured. */
#define send_body(P)                                                                               \
    REPEAT                                                                                         \
    {                                                                                              \
        PMPI_Irecv(data + 1, 1, MPI_INT, 0, 0, WORLD, requests);                                   \
        P##Send(data, 1, MPI_INT, 0, 0, WORLD);                                                    \
        PMPI_Wait(requests, MPI_STATUS_IGNORE);                                                    \
    }
MPI_CASE(send, ROUNDS, )

#define varied_send_body(P)                                                                        \
    REPEAT                                                                                         \
    {                                                                                              \
        PMPI_Irecv(data + 2, 2, MPI_INT, 0, i % 8, WORLD, requests);                               \
        P##Send(data, 1 + i % 2, MPI_INT, 0, i % 8, WORLD);                                        \
        PMPI_Wait(requests, MPI_STATUS_IGNORE);                                                    \
    }
MPI_CASE(varied_send, ROUNDS, )

#define allreduce_body(P) REPEAT P##Allreduce(data, data + 1, 1, MPI_INT, MPI_SUM, WORLD);
MPI_CASE(allreduce, ROUNDS, )

#define poll_body(P) REPEAT P##Testany(4, waiting, data, &flag, MPI_STATUS_IGNORE);
MPI_CASE(poll, ROUNDS, post_waiting(4, false))

#define round_trip_body(P)                                                                         \
    REPEAT                                                                                         \
    {                                                                                              \
        P##Irecv(data + 1, 1, MPI_INT, 0, 0, WORLD, &requests[0]);                                 \
        P##Isend(data, 1, MPI_INT, 0, 0, WORLD, &requests[1]);                                     \
        P##Waitall(2, requests, MPI_STATUSES_IGNORE);                                              \
    }
MPI_CASE(round_trip, ROUNDS, )

#define round_among_many_body round_trip_body
MPI_CASE(round_among_many, ROUNDS, post_waiting(OUTSTANDING, true))

#define rounds_at_once_body(P)                                                                     \
    for (int i = 0; i < OUTSTANDING; i++)                                                          \
        P##Irecv(data + 1, 1, MPI_INT, 0, 0, WORLD, &waiting[i]);                                  \
    for (int i = 0; i < OUTSTANDING; i++)                                                          \
        P##Isend(data, 1, MPI_INT, 0, 0, WORLD, &waiting[OUTSTANDING + i]);                        \
    P##Waitall(2 * OUTSTANDING, waiting, MPI_STATUSES_IGNORE);
MPI_CASE(rounds_at_once, OUTSTANDING, )

static void start_and_end(void)
{
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 500; i++) {
        PAIR(names[i])
    }
    MPI_Finalize();
}

static long resident_bytes(void)
{
    char text[4096] = "";
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    CHECK(file && fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    const char *own = strstr(text, "Anonymous:"), *image = strstr(text, "Pss_Shmem:");
    CHECK(own && image);
    return 1024 *
           (strtol(strchr(own, ':') + 1, NULL, 10) + strtol(strchr(image, ':') + 1, NULL, 10));
}

static void *use_500_timers(void *unused)
{
    long before = resident_bytes();
    for (int i = 0; i < 500; i++) {
        PAIR(names[i])
    }
    printf("result %ld 1\n", resident_bytes() - before);
    return unused;
}

static void thread_memory(void)
{
    pthread_t thread;
    PAIR("main")
    pthread_create(&thread, NULL, use_500_timers, NULL);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(pair),
                                             CASE(scope),
                                             CASE(group_off),
                                             CASE(two_threads),
                                             CASE(run_time_name),
                                             CASE(siblings),
                                             CASE(siblings_unrolled),
                                             CASE(siblings_shuffled),
                                             CASE(function),
                                             CASE(comm_rank),
                                             CASE(send_nowhere),
                                             CASE(send),
                                             CASE(varied_send),
                                             CASE(allreduce),
                                             CASE(poll),
                                             CASE(round_trip),
                                             CASE(round_among_many),
                                             CASE(rounds_at_once),
                                             CASE(start_and_end),
                                             CASE(thread_memory)};
    uint32_t state = 1;
    for (int i = 0; i < ROUNDS; i++) {
        state = state * 1664525 + 1013904223;
        shuffled[i] = names[(state >> 8) % SIBLINGS];
    }
    RUN_CASE(cases, argv[argc - 1]);
    return 0;
}
