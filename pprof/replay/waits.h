/* The waiting in a trace, added up by who waited where for whom. */
#ifndef PPROF_REPLAY_WAITS_H
#define PPROF_REPLAY_WAITS_H

#include "pprof/replay/replay.h"

/* The sums of waits_inquiry. A wait counts with the part of it that lies in the scope. */
struct waiting {
    trace_time time, longest;
    uint64_t count;
};

struct waiting_key {
    uint32_t thread, node, cause_rank;
    enum pattern pattern;
};

struct waiting_key waiting_key_of(const struct waiting *sum);
void waiting_add(void *sum, const void *added);

extern const char *const pattern_names[PATTERN_COUNT];

#endif
