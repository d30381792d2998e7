/* Finds each process's main loop by whatever means its run allows. */
#ifndef PPROF_STRUCTURE_MAIN_LOOP_H
#define PPROF_STRUCTURE_MAIN_LOOP_H

#include "pprof/structure/loop.h"
#include "pprof/structure/recording.h"
#include "pprof/structure/stalls.h"

/* For the rank whose threads start at this place among the part's. Free the loop. */
void main_loop_find(struct loop *loop, struct recording *recording, size_t place);

/* As stall_costs_of() gives them for its iterations. */
struct stall_costs loop_stall_costs(const struct loop *loop, struct recording *recording);

/* From the samples of one thread of the trace. */
void loop_find_in_samples(struct loop *loop, struct recording *recording, size_t thread);

/* As in "MPI_Wait in halo at grid.c:12". NULL for NO_INDEX. */
const char *loop_node_text(struct recording *recording, const struct loop *loop, uint32_t node,
                           struct pool *pool);

/* Why these ranks have none, and what would help. */
const char *lack_of_loop(struct recording *recording, const struct rank_set *ranks);

#endif
