/* Operations that have begun and not ended. Memory follows how many are open at once. */
#ifndef PPROF_CONVERT_PENDING_H
#define PPROF_CONVERT_PENDING_H

#include "pprof/trace/event.h"
#include "pprof/util/ledger.h"

struct beginning {
    bool is_open;
    uint64_t place; /* the user's own */
    struct event event;
};

/* All zeros is empty. */
struct pending {
    struct ledger beginnings;
};

/* Replaces a beginning with the same key. */
void pending_put(struct pending *pending, uint64_t key, const struct event *event, uint64_t place);

/* Removes the beginning. It is not open if there was none. */
struct beginning pending_take(struct pending *pending, uint64_t key);
void pending_clear(struct pending *pending);

#endif
