/* What lay where in one process, and when. Times are its ticks. */
#ifndef PPROF_SAMPLE_OBJECTS_H
#define PPROF_SAMPLE_OBJECTS_H

#include "pprof/sample/samples.h"

/* A module is known to be there from `first` to `last`, and may have been for longer. */
struct tenancy {
    struct data_object object;
    int64_t first, last;
};

struct address_space {
    LIST(struct tenancy) blocks; /* in order of allocation */
    LIST(struct tenancy) stacks;
    LIST(struct tenancy) modules;
};

void address_space_free(struct address_space *space);

/* NULL if there is none, or if several may have been there at that time. */
const struct data_object *module_holding(const struct address_space *space, uint64_t address,
                                         int64_t tick);

/* Start with only `space` set. Ticks must not fall from one search to the next. */
struct object_search {
    const struct address_space *space;
    size_t blocks_begun;
    LIST(const struct tenancy *) latest; /* by address; none overlap */
    const struct tenancy *last_stack;
};

/* Never NULL. */
const struct data_object *object_search_find(struct object_search *search, uint64_t address,
                                             int64_t tick, bool is_in_module);
void object_search_free(struct object_search *search);

#endif
