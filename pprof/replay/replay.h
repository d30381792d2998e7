/* Reads all threads of a trace together, and joins what they did into messages, collectives and
 * waits.
 *
 * Time is cut into blocks by a rule that looks only at the trace. Any thread of any process reads a
 * block, and joins what lies within it. The rest is joined here, in the order of the blocks. */
#ifndef PPROF_REPLAY_REPLAY_H
#define PPROF_REPLAY_REPLAY_H

#include "pprof/replay/findings.h"
#include "pprof/replay/roster.h"
#include "pprof/util/ledger.h"
#include "pprof/util/wire.h"

/* What is of interest. A little more is read on both sides, so that it has its other ends. */
struct scope {
    trace_time from, to;   /* `to` is beyond it */
    struct rank_set ranks; /* empty for all */
    uint64_t choice;       /* the inquiry's own */
};

static inline bool scope_has_time(const struct scope *scope, trace_time time)
{
    return time >= scope->from && time < scope->to;
}

static inline bool scope_has_rank(const struct scope *scope, uint32_t rank)
{
    return scope->ranks.ranges.count == 0 || rank_set_has(&scope->ranks, rank);
}

/* Where an inquiry leaves what it makes of one block. */
struct harvest {
    const struct trace *trace;
    const struct roster *roster;
    const struct scope *scope;
    struct buffer records;
    struct ledger sums;
};

/* The functions are optional. They run on any thread of any process, and get their findings in no
 * particular order, also from outside the scope. Other processes find an inquiry by its name, in
 * the table in job.c. */
struct inquiry {
    const char *name;
    /* For each send to a traced rank, at once and when its fate is known. */
    void (*departure)(struct harvest *harvest, const struct operation *send);
    void (*message)(struct harvest *harvest, const struct message *message);
    void (*collective)(struct harvest *harvest, const struct collective *collective);
    void (*transfer)(struct harvest *harvest, const struct operation *transfer, const char *file);
    void (*wait)(struct harvest *harvest, const struct wait *wait);
    size_t sum_size;
    void (*add_sums)(void *sum, const void *added);
    bool has_many_records; /* so that blocks should be short */
};

/* The fates of the operations in the scope that led to no finding. */
enum loose_end {
    LOOSE_SEND,
    LOOSE_RECEIVE,
    LOOSE_COLLECTIVE,
    LOOSE_CANCELLED_SEND,
    LOOSE_CANCELLED_RECEIVE,
    LOOSE_OUTSIDE_JOB,
    LOOSE_BEYOND_READING,
    LOOSE_END_COUNT,
};

struct loose_ends {
    struct {
        uint64_t count;
        struct operation first;
    } kinds[LOOSE_END_COUNT];
    uint64_t given_up; /* because too many were pending */
};

/* Both are END_OF_TIME at last. */
struct headway {
    trace_time read_until; /* every call that was entered earlier has been read */
    trace_time settled;    /* no finding that began earlier is still to come */
};

struct replay {
    const struct trace *trace;
    const struct inquiry *inquiry;
    struct scope scope;
    uint64_t lead_in; /* events to read before the scope, if more than usual */
    bool is_shared;   /* other processes have the same command, and so can help */

    /* Optional, and called on this thread. `advance` may return false if it has seen enough. */
    void *state;
    void (*take)(void *state, struct cursor records);
    bool (*advance)(void *state, struct headway headway);

    /* The results. Clear the sums afterwards. */
    struct ledger sums;
    struct loose_ends loose_ends;
    trace_time read_from;
};

void replay_run(struct replay *replay);

/* PPROF_BLOCK_EVENTS if that is set, which trades speed for memory. */
uint64_t replay_batch_size(uint64_t usual);

/* Warns of the loose ends. */
void replay_explain(const struct replay *replay, struct messages *messages);

#endif
