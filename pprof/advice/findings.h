/* Findings, and the checks that make them. A wait is blamed on one finding only: each check claims
 * those that it explains, so the order of the checks matters. */
#ifndef PPROF_ADVICE_FINDINGS_H
#define PPROF_ADVICE_FINDINGS_H

#include "pprof/advice/evidence.h"
#include "pprof/util/units.h"

enum finding_kind {
    FINDING_LOAD_IMBALANCE,
    FINDING_SERIAL_SECTION,
    FINDING_OUTLYING_HOST,
    FINDING_LATE_SENDER,
    FINDING_LATE_RECEIVER,
    FINDING_SMALL_MESSAGES,
    FINDING_NEEDLESS_BARRIER,
    FINDING_THREAD_IMBALANCE,
    FINDING_SLOW_IO,
    FINDING_MPI_MEMORY_GROWTH,
    FINDING_LEAK,
    FINDING_HANG,
    FINDING_KIND_COUNT,
};

struct finding {
    enum finding_kind kind;
    const char *name;                 /* a timer, routine, function or host */
    const struct source_frame *place; /* or NULL */
    bool is_place_of_wait;            /* rather than of the work that causes it */
    double cost_s;                    /* the run time that mending it could save */
    uint64_t bytes;                   /* and the memory of one rank */
    const char *evidence, *advice, *command;
};

struct advice {
    struct evidence evidence;
    double least_s;         /* a smaller cost is no finding */
    double least_counted_s; /* for one that rests on counts, which no hiccup can fake */
    LIST(struct finding) findings;
};

/* Jitter alone makes ranks wait, so a finding that rests on nothing else has to be larger. */
double least_wait_s(const struct advice *advice);

#define PHRASE(advice, ...) pool_printf(&(advice)->evidence.pool, __VA_ARGS__)

/* "pprof REPORT RUN", fit for a shell. */
const char *command_for(struct advice *advice, const char *report);

/* How to get a trace, or else the report on it. */
const char *trace_command_for(struct advice *advice, const char *report);

const char *name_text(const struct advice *advice, uint32_t name);

/* The same for a sentence. */
const char *timer_text(const struct advice *advice, uint32_t name);

/* NULL for NULL, and for a call with no site. */
const struct source_frame *call_place(struct advice *advice, const struct call_evidence *call);

/* An automatic timer knows its function's line; any other leaves the finding as it is. */
void place_at_function(struct advice *advice, struct finding *finding, uint32_t name);

/* "MPI_Recv at halo.c:12". */
const char *call_text(struct advice *advice, const struct call_evidence *call);

/* The mean wait that no finding has claimed. */
double unexplained_s(const struct advice *advice);

/* Where the others wait for a rank that is `late_s` behind the mean, or NULL. */
struct call_evidence *call_that_waits_for(const struct advice *advice,
                                          const struct rank_evidence *rank, double late_s);

/* Takes from `first`, which may be NULL, and then from the calls that have most. */
void claim_waits(struct advice *advice, struct call_evidence *first, double seconds);

void check_hang(struct advice *advice);
void check_io(struct advice *advice);
void check_hosts(struct advice *advice);
void check_balance(struct advice *advice);
void check_small_messages(struct advice *advice);
void check_barriers(struct advice *advice);
void check_late_partners(struct advice *advice);
void check_moving_imbalance(struct advice *advice);
void check_threads(struct advice *advice);
void check_memory(struct advice *advice);

/* Names a rank's lateness in `call` as a finding, and claims the waits. `reason` may be NULL. */
void add_late_sender(struct advice *advice, struct call_evidence *call, double cost_s,
                     const char *reason);

#endif
