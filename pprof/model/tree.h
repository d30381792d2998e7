/* Works out what a call tree implies but does not store, in linear time at any depth. */
#ifndef PPROF_MODEL_TREE_H
#define PPROF_MODEL_TREE_H

#include "pprof/model/profile.h"

struct tree_place {
    uint32_t descendants;
    uint32_t next_child; /* where in the depth-first order its next child goes */
    uint32_t visited;    /* the node that has this place in that order */
};

/* All zeros at first; kept from one tree to the next. */
struct tree_scratch {
    LIST(struct tree_place) places;
    LIST(uint64_t) open_until; /* for each name, the step at which its outermost node ends */
    uint64_t steps;
};

/* Needs each node's parent, name, calls and ticks, and both kinds of counts set to the exclusive
 * ones. Fills in the rest. */
void tree_derive(struct thread *thread, size_t counter_count, const struct catalog *catalog,
                 struct tree_scratch *scratch);

/* For an imported tree, whose values are all given: fills in only what follows from its shape. */
void tree_derive_shape(struct thread *thread, const struct catalog *catalog,
                       struct tree_scratch *scratch);
void tree_scratch_free(struct tree_scratch *scratch);

/* Wraps round, since a file may hold any values. */
static inline void add_count(int64_t *sum, int64_t value)
{
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)value);
}

#endif
