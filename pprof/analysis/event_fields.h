/* What an event has to say beside its time, thread and timer. */
#ifndef PPROF_ANALYSIS_EVENT_FIELDS_H
#define PPROF_ANALYSIS_EVENT_FIELDS_H

#include "pprof/analysis/table.h"
#include "pprof/trace/trace.h"

struct event_fields {
    const char *detail; /* or NULL; may be the event's own text */
    struct cell peer, tag, communicator, sent, received, ordinal, value;
};

struct event_fields event_fields_of(const struct trace *trace, const struct event *event,
                                    struct pool *pool);

#endif
