/* The critical path: the chain of work that no wait interrupts, and that decides the run's time. */
#ifndef PPROF_REPLAY_CRITICAL_H
#define PPROF_REPLAY_CRITICAL_H

#include "pprof/replay/stretches.h"

struct critical_path {
    trace_time start, end;
    uint64_t hops;       /* from one thread to another */
    struct ledger times; /* as stretches_follow() gives them; they add up to the path's length */
};

/* Runs the replay, whose trace, times and `is_shared` must be set. False, with an error, if no path
 * lies in those times or a temporary file fails. Clear the times either way. */
bool critical_path_find(struct critical_path *path, struct replay *replay,
                        struct messages *messages);

/* The same walk, which only hands over each stretch of the path, the last one first. */
bool critical_path_trace(struct replay *replay,
                         void (*take)(void *state, const struct stretch *stretch), void *state,
                         struct messages *messages);

#endif
