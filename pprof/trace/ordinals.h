/* Settles the ordinals that a receiver could not be sure of, as docs/format-trace.md describes. */
#ifndef PPROF_TRACE_ORDINALS_H
#define PPROF_TRACE_ORDINALS_H

#include "pprof/trace/index.h"

struct uncertain_receive {
    int32_t peer, tag;
    uint32_t communicator;
    uint64_t request, ordinal;
};

/* Of one process. Free the list's items. */
struct uncertain_receives {
    LIST(struct uncertain_receive) list;
};

void uncertain_receives_add(struct uncertain_receives *receives, const struct event *event);

/* The ordinals that change, by request. */
struct settled_ordinal *uncertain_receives_settle(struct uncertain_receives *receives,
                                                  size_t *count, struct pool *pool);

#endif
