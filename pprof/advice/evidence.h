/* What advice rests on: how the ranks' main threads spent their time. Spreads have a value for each
 * rank that has the thing, and their sources are places in the list of ranks. */
#ifndef PPROF_ADVICE_EVIDENCE_H
#define PPROF_ADVICE_EVIDENCE_H

#include "pprof/analysis/study.h"
#include "pprof/replay/findings.h"

/* Without a trace, a call has waited if it took longer than a slow network would explain. */
#define SLOW_LATENCY_S 10e-6
#define SLOW_BYTES_PER_S 100e6

struct rank_evidence {
    uint32_t rank, host;
    size_t position; /* for study_next() */
    double work_s;   /* outside MPI and I/O */
    double point_to_point_s;
    uint64_t point_to_point_calls, point_to_point_bytes; /* the bytes of puts and gets too */
    uint64_t messages;                                   /* sent */
    uint32_t open_call;                                  /* in which it was last seen, */
    double stood_s;                                      /* for at least so long; or 0 */
};

struct timer_evidence {
    struct spread work_s, calls;
    struct spread idle_threads_s; /* its time outside parallel regions, less one thread's share */
    struct spread uneven_s;       /* of a parallel region: its threads' mean wait at barriers */
};

enum call_kind {
    CALL_OTHER,
    CALL_ONE_SIDED,
    CALL_SEND,
    CALL_EXCHANGE, /* sends and receives */
    CALL_RECEIVE,  /* or waits for requests */
    CALL_BARRIER,
    CALL_FENCE,
    CALL_FROM_ROOT,
    CALL_COLLECTIVE,
};

static inline bool is_point_to_point(enum call_kind kind)
{
    return kind == CALL_SEND || kind == CALL_EXCHANGE || kind == CALL_RECEIVE;
}

/* An MPI routine at one source line. */
struct call_evidence {
    uint32_t name;
    enum call_kind kind;
    const uint32_t *frames; /* NULL if the run has no call sites */
    size_t frame_count;
    bool knows_bytes, ends_mpi;
    struct spread time_s, calls;
    uint64_t bytes;
    struct spread waited_s;          /* measured in a trace, or else estimated */
    double pattern_s[PATTERN_COUNT]; /* from a trace, for all ranks together */
    double unexplained_s;            /* of the mean wait: what no finding has claimed yet */
};

/* One routine on all files. */
struct io_evidence {
    struct spread time_s;
    uint64_t calls, bytes;
    const char *slowest_file;
    double slowest_file_s;
    uint32_t slowest_caller; /* a timer's name; valid if it has time */
    double slowest_caller_s;
};

struct blame {
    uint32_t call, rank;
};

struct evidence {
    struct study *study;
    double run_s;                /* of the longest rank, without MPI's start and end */
    struct spread outside_mpi_s; /* of each rank's main thread */
    struct spread work_s;        /* the same, without I/O and waits for threads */
    double first_death_s;        /* after MPI_Init; infinite if no rank was cut off */
    LIST(struct rank_evidence) ranks;
    LIST(struct timer_evidence) timers; /* for each name */
    struct map calls;                   /* to struct call_evidence */
    struct map call_of_site;            /* a name and a site, to a call plus 1 */
    struct map io;                      /* a name to struct io_evidence */
    bool has_trace, has_traced_waits;
    struct map blame; /* struct blame, to the seconds that ranks waited there for that one */
    struct pool pool;
};

void evidence_gather(struct evidence *evidence, struct study *study);
void evidence_free(struct evidence *evidence);

/* NO_INDEX if no main thread made that call. */
uint32_t evidence_find_call(const struct evidence *evidence, uint32_t name, uint32_t site);

/* Whether a node's own time is the program's work. */
bool is_work(const struct evidence *evidence, const struct node *node);

static inline struct call_evidence *evidence_call(const struct evidence *evidence, size_t index)
{
    return map_value(&evidence->calls, index);
}

/* These two count a rank that lacks the thing as zero. */
static inline double mean_of(const struct evidence *evidence, const struct spread *spread)
{
    return spread->sum / (double)evidence->ranks.count;
}

static inline double least_of(const struct evidence *evidence, const struct spread *spread)
{
    return spread->count < evidence->ranks.count ? 0 : spread->min;
}

static inline const struct rank_evidence *highest_of(const struct evidence *evidence,
                                                     const struct spread *spread)
{
    return &evidence->ranks.items[spread->max_source];
}

#endif
