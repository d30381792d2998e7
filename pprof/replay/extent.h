/* When the members of an operation entered and left it. */
#ifndef PPROF_REPLAY_EXTENT_H
#define PPROF_REPLAY_EXTENT_H

#include "pprof/replay/reports.h"

/* All zeros has no members. */
struct extent {
    trace_time first_enter, last_enter, first_exit, last_exit;
    uint32_t last_thread; /* to enter */
    uint32_t members;
    uint32_t open; /* members whose completion is not in the trace */
};

void extent_add(struct extent *extent, const struct operation *member);

void extent_add_columns(struct table *table);

/* `extent` may be NULL. */
void extent_put(const struct inspection *inspection, struct table *table,
                const struct extent *extent);

/* The same for one member's own times. */
void member_add_columns(struct table *table);
void member_put(struct table *table, const struct operation *member);

#endif
