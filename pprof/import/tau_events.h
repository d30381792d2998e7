/* One thread's user events, and the messages and I/O that TAU's own events describe. */
#ifndef PPROF_IMPORT_TAU_EVENTS_H
#define PPROF_IMPORT_TAU_EVENTS_H

#include "pprof/import/tau_trees.h"

/* Start with the first two set. The buffers gather the content of sections. */
struct tau_event_sections {
    struct tau_names *names;
    struct buffer *threads;  /* takes whole sections */
    struct buffer io, bytes; /* of all the rank's threads */
    uint32_t highest_peer;
    struct buffer content, text;
};

void tau_events_encode(struct tau_event_sections *sections, uint32_t thread,
                       const struct tau_table *table, const struct tau_tree *totals);
void tau_events_free(struct tau_event_sections *sections);

#endif
