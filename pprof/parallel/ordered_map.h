/* Does numbered blocks of a job on all of the team's threads and processes, and hands the results
 * back in order. What is made of them is therefore the same, whoever did the work. */
#ifndef PPROF_PARALLEL_ORDERED_MAP_H
#define PPROF_PARALLEL_ORDERED_MAP_H

#include "pprof/parallel/job.h"

/* `describe` and `merge` run on the calling thread. Only a few blocks for each thread lie between
 * the two at any time, which bounds the memory. */
struct plan {
    const struct job *job;
    void *context;   /* for the job, in this process */
    bool stays_here; /* other processes lack that context */
    size_t block_count;
    void *state;
    void (*describe)(void *state, size_t block, struct buffer *task);
    bool (*merge)(void *state, size_t block, struct cursor result); /* false skips the rest */
};

/* For the main thread, and not from within a plan's functions. */
void ordered_map(const struct plan *plan);

#endif
