/* Finds each process's main loop by whatever means its run allows. */
#ifndef PPROF_STRUCTURE_MAIN_LOOP_H
#define PPROF_STRUCTURE_MAIN_LOOP_H

#include "pprof/analysis/traced.h"
#include "pprof/sample/naming.h"
#include "pprof/structure/loop.h"
#include "pprof/structure/stalls.h"

/* The selected part of a run's trace, with its samples once they are needed. */
struct evidence {
    struct study *study;
    struct traced_part part;
    struct samples samples;
    struct naming naming;
    bool has_tried_samples, has_samples;
};

/* False, with an error, if there is no trace. Close it either way. */
bool evidence_open(struct evidence *evidence, struct study *study);

/* Whether there are any. Their lack is an error only if they are needed. */
bool evidence_open_samples(struct evidence *evidence, bool are_needed);
void evidence_close(struct evidence *evidence);

/* For the rank whose threads start at this place among the part's. Free the loop. */
void main_loop_find(struct loop *loop, struct evidence *evidence, size_t place);

/* See stall_cost(). */
struct stall_costs loop_stall_costs(const struct loop *loop, struct evidence *evidence);

/* From the samples of one thread of the trace. */
void loop_find_in_samples(struct loop *loop, struct evidence *evidence, size_t thread);

/* As in "MPI_Wait in halo at grid.c:12". NULL for NO_INDEX. */
const char *loop_node_text(struct evidence *evidence, const struct loop *loop, uint32_t node,
                           struct pool *pool);

/* Why these ranks have none, and what would help. */
const char *lack_of_loop(struct evidence *evidence, const struct rank_set *ranks);

#endif
