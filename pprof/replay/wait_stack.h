/* Takes waits in about the order of their ends, and gives them back latest first. Those that do not
 * fit in memory lie in a temporary file meanwhile. */
#ifndef PPROF_REPLAY_WAIT_STACK_H
#define PPROF_REPLAY_WAIT_STACK_H

#include "pprof/replay/replay.h"

struct release {
    trace_time time;
    uint32_t thread, cause;
};

struct release_batch {
    size_t count;
    trace_time latest; /* in it or any before it */
};

/* Start with all zeros. */
struct wait_stack {
    LIST(struct release) held;
    LIST(struct release_batch) batches;
    size_t batch_size;
    size_t stored; /* releases in the file */
    int file;
    bool has_file, is_sorted;
    int error; /* the first errno of the file */
};

/* Not after the first pop. */
void wait_stack_push(struct wait_stack *stack, struct release release);

/* All releases of the latest time, valid until the next call. Returns 0 at the end. */
size_t wait_stack_pop(struct wait_stack *stack, struct release **releases);
void wait_stack_free(struct wait_stack *stack);

#endif
