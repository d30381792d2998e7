/* Keeps the longest of any number of things, in bounded memory. */
#ifndef PPROF_VIEW_LONGEST_H
#define PPROF_VIEW_LONGEST_H

#include "pprof/trace/event.h"
#include "pprof/util/wire.h"

struct lasting {
    trace_time length;
    uint64_t arrival;
    struct buffer record;
};

/* Start with `most` set. */
struct longest {
    size_t most;
    uint64_t seen;
    LIST(struct lasting) things;
    trace_time too_short;
};

void longest_add(struct longest *longest, trace_time length, struct cursor record);

/* Leaves at most `most` things, the longest first. */
void longest_settle(struct longest *longest);
void longest_free(struct longest *longest);

#endif
