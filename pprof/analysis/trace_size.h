/* What a rank's trace would take, judged from its profile by the records of docs/format-trace.md.
 */
#ifndef PPROF_ANALYSIS_TRACE_SIZE_H
#define PPROF_ANALYSIS_TRACE_SIZE_H

#include "pprof/model/profile.h"

enum routine_trait {
    SENDS = 1,
    RECEIVES = 2,
    IS_DEFERRED = 4, /* it begins a request */
    STARTS = 8,      /* persistent requests */
    IS_COLLECTIVE = 16,
    MOVES_DATA = 32, /* to a file or a window */
    COMPLETES = 64,
    POLLS = 128,
};

/* What an MPI routine's calls may record beside their entry and exit; 0 for other timers. */
unsigned routine_traits(const struct name *name);

struct size_model {
    const unsigned *traits; /* for each name */
    size_t measured;        /* how many of a profile's first counters are read at every step */
    /* Gets each node's bytes: those that a filter would save by dropping it. */
    void (*add)(void *state, const struct node *node, double bytes);
    void *state;
};

/* Returns the bytes that belong to no node. */
double trace_size_of(const struct profile *profile, const struct size_model *model);

#endif
