/* Flat profiles, and their statistics over ranks or threads. Rows are numbers of names. */
#ifndef PPROF_ANALYSIS_TIMERS_H
#define PPROF_ANALYSIS_TIMERS_H

#include "pprof/analysis/counters.h"

/* Adds a thread's timers that --group keeps; with -a, each MPI call site is a name of its own. */
void timers_add_thread(struct study *study, struct tallies *tallies, const struct profile *profile,
                       const struct thread *thread);

/* The timers of the threads in a block. A gatherer whose state starts with one can use these three
 * as its functions. */
struct timer_block {
    struct study *study;
    struct tallies tallies;
    double root_s;
};

void timer_block_add_thread(void *state, const struct profile *profile,
                            const struct thread *thread);
void timer_block_encode(void *state, struct buffer *out);
void timer_block_merge(void *state, struct cursor *in, const struct renumbering *numbers);
void timer_block_clear(struct timer_block *block);

/* A part is a rank or a thread. One that lacks a timer counts as zero for it. */
struct timer_totals {
    struct tallies sums;
    LIST(struct spread) exclusive_s; /* the sources number the parts */
    LIST(uint32_t) part_ranks;
    double root_s;
};

enum part_kind {
    PART_RANK,
    PART_THREAD
};

void timer_totals_compute(struct timer_totals *totals, struct study *study, enum part_kind kind);
void timer_totals_free(struct timer_totals *totals);

/* Columns that are not shown, but that TAU's flags sort by. */
void sort_keys_add(struct table *table);
void sort_keys_put(struct table *table, const struct tally *tally, double deviation);

/* Of a timer's exclusive time over the parts; 0 if the totals were not computed. */
double timer_deviation(const struct timer_totals *totals, uint32_t name);

#endif
