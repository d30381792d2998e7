/* Operations that have begun and not ended. Memory follows how many are open at once. */
#ifndef PPROF_CONVERT_PENDING_H
#define PPROF_CONVERT_PENDING_H

#include <stddef.h>

#include "pprof/trace/event.h"

struct operation {
    uint64_t key;
    bool is_open;
    uint64_t place; /* the user's own */
    struct event event;
};

/* All zeros is empty. */
struct pending {
    struct operation *slots;
    size_t slot_count, count;
};

/* Replaces an operation with the same key. */
void pending_put(struct pending *pending, uint64_t key, const struct event *event, uint64_t place);

/* Removes the operation. It is not open if there was none. */
struct operation pending_take(struct pending *pending, uint64_t key);
void pending_clear(struct pending *pending);

#endif
