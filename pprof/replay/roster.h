/* What a replay looks up at every event, worked out once for a trace. */
#ifndef PPROF_REPLAY_ROSTER_H
#define PPROF_REPLAY_ROSTER_H

#include "pprof/trace/trace.h"
#include "pprof/util/rank_set.h"

enum call_role {
    ROLE_RETURNS_AT_ONCE, /* as a test does, so that polling is no wait */
    ROLE_BLOCKS,
    ROLE_PROBES,
};

struct roster {
    const struct trace *trace;
    uint8_t *roles;      /* for each name of the catalog */
    uint32_t *processes; /* for each thread, its place in the trace's list */
    struct rank_set traced;
    size_t traced_count;
};

struct roster roster_of(const struct trace *trace);
void roster_free(struct roster *roster);

#endif
