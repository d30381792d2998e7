/* Where in the program a site's memory was asked for. */
#ifndef PPROF_HEAP_PLACES_H
#define PPROF_HEAP_PLACES_H

#include "pprof/analysis/sites.h"
#include "pprof/heap/heap_run.h"

/* Numbers in the run's frames, innermost first. They outlast the replay. */
struct heap_stack {
    uint32_t *frames;
    size_t count;
};

struct heap_place {
    struct place place;  /* the program's own innermost frame, or its call of `routine` */
    const char *routine; /* of MPI, that was under way; or NULL */
    size_t first_caller; /* in the stack, of the frames above the place */
};

/* These two take the profile that was read last. */
struct heap_stack stack_of_site(struct heap_run *run, const struct heap_books *books,
                                const struct heap_site *site, struct pool *pool);
struct heap_place place_of_site(struct heap_run *run, const struct profile *profile,
                                const struct heap_site *site, struct heap_stack stack);

/* Its timers, as a path in the pool. */
const struct path *path_of_site(const struct study *study, const struct profile *profile,
                                const struct heap_site *site, struct pool *pool);

struct source_frames {
    LIST(const struct source_frame *) list;
    size_t first_caller; /* the frames before it are the place and what that called */
};

/* With inlined calls, and without the profiler's frames. free() the items. */
struct source_frames frames_of_stack(struct heap_run *run, struct heap_stack stack,
                                     enum heap_owner owner);

/* "MPI_Send from file.c:12 in function". */
const char *heap_place_text(const struct heap_place *place, struct pool *pool);

/* Resolves the stacks of all selected ranks, so that they can be packed. With NULL for `problems`
 * nobody has asked for it, and of a large run only the first ranks are read. */
void heap_resolve_stacks(struct study *study, struct messages *problems);

#endif
