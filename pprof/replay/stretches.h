/* Finds the call paths in which threads spent given stretches of time. */
#ifndef PPROF_REPLAY_STRETCHES_H
#define PPROF_REPLAY_STRETCHES_H

#include "pprof/replay/replay.h"

/* Beside the nodes of a thread. */
#define NODE_UNTRACED NO_INDEX
#define NODE_FLUSHING (NO_INDEX - 1)

struct stretch {
    trace_time from, to;
    uint64_t thread;
};

/* A thread's stretches must not overlap. Reorders them, and adds to `times`, whose keys are a
 * thread and a node and whose values are trace_time. */
void stretches_follow(const struct trace *trace, bool is_shared, struct stretch *stretches,
                      size_t count, struct ledger *times);

#endif
