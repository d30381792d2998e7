/* A thread's time by timer and call stack, and those stacks as people want to read them. */
#ifndef PPROF_SAMPLE_SPOTS_H
#define PPROF_SAMPLE_SPOTS_H

#include "pprof/sample/reports.h"

#define KERNEL_NAME "[kernel]"
#define PROFILER_NAME "[profmpi]"

struct weight {
    uint64_t samples;
    double seconds;
};

static inline void weight_add(struct weight *sum, struct weight more)
{
    sum->samples += more.samples;
    sum->seconds += more.seconds;
}

struct call {
    const char *function;
    const char *module;               /* its path, or "" */
    const struct source_frame *frame; /* where it was; NULL if that is unknown */
    const char *problem;              /* why it has no line, or NULL */
};

struct spot {
    struct weight weight;
    const struct thread *timers; /* NULL for a thread that never used one */
    uint32_t node;
    /* Outermost first, and at least one. The C library's start-up and the profiler's frames are
     * left out, and an MPI wrapper is named after its routine. */
    const struct call *calls;
    size_t call_count;
    size_t mpi_call; /* the place of that routine among them, or NO_INDEX */
    bool is_cut;     /* its outermost callers are unknown */
};

void spots_visit(struct sampled *sampled, const struct profile *profile, size_t thread,
                 bool with_inlined, void (*visit)(void *state, const struct spot *spot),
                 void *state);

/* As in "Rank 0 on node1: 1,234 samples in 2.47 s of CPU time". */
const char *weighed_heading(const struct origin *origin, struct weight total, struct pool *pool);

/* Leaves a note if the innermost call lacks a name, or a line that is needed. */
void spot_explain(const struct spot *spot, bool needs_lines, struct messages *messages);

/* As table_finish(), with a warning if there was no sample to show. */
void spots_finish(struct sampled *sampled, struct table *table);

#endif
