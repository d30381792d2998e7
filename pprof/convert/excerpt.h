/* The part of a trace that an export is to hold: the selected ranks, within --from and --to. */
#ifndef PPROF_CONVERT_EXCERPT_H
#define PPROF_CONVERT_EXCERPT_H

#include "pprof/convert/fields.h"
#include "pprof/heap/heap_run.h"
#include "pprof/trace/trace.h"

/* The user event that stands for a heap profile. */
#define HEAP_VALUE "heap bytes"

struct excerpt {
    struct study *study;
    struct trace trace;
    trace_time from, to;
    bool is_window;
    LIST(size_t) threads; /* of the trace, that are selected */
    struct heap_run heap;
};

/* False, with an error, if there is nothing to export. Close it either way. */
bool excerpt_open(struct excerpt *excerpt, struct study *study);
void excerpt_close(struct excerpt *excerpt);

static inline const struct trace_thread *excerpt_thread(const struct excerpt *excerpt, size_t place)
{
    return &excerpt->trace.threads.items[excerpt->threads.items[place]];
}

const char *excerpt_host(const struct excerpt *excerpt, uint32_t rank);

/* The event's text or its counter's name, or else NULL. */
const char *excerpt_text(const struct excerpt *excerpt, const struct event *event);

/* Gives the events of a selected thread, in order. A counter's variety is its flags. A rank's main
 * thread also has the size of its heap, unless `events_only`. */
void excerpt_play(struct excerpt *excerpt, size_t place, bool events_only,
                  void (*take)(void *state, const struct event *event), void *state);

#endif
