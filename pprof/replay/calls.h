/* The calls that may have waited, each kept until all that it completed has found its other end. */
#ifndef PPROF_REPLAY_CALLS_H
#define PPROF_REPLAY_CALLS_H

#include "pprof/replay/replay.h"

/* The latest arrival so far. */
struct latecomer {
    trace_time time;
    uint32_t thread, pattern;
};

struct call {
    trace_time enter, exit;
    struct latecomer giver, taker; /* the second is a late receiver */
    uint32_t thread, node;
    uint32_t holders; /* 0 if the call is free */
    uint32_t next_free;
};

struct calls {
    const struct inquiry *inquiry;
    struct harvest *harvest;
    LIST(struct call) all;
    uint32_t first_free; /* plus 1 */
};

uint32_t calls_add(struct calls *calls, const struct call *call);

/* These ignore NO_INDEX. The last release reports the call's waits. */
void calls_release(struct calls *calls, uint32_t index);
void calls_blame(struct calls *calls, uint32_t index, enum pattern pattern, trace_time time,
                 uint32_t thread);

/* Blames whoever kept the calls of these operations waiting. */
void calls_blame_message(struct calls *calls, const struct operation *send,
                         const struct operation *receive);
void calls_blame_collective(struct calls *calls, struct operation *members, size_t count);

#endif
