/* What a thread's timers mean for the structure of the program. */
#ifndef PPROF_STRUCTURE_ROLES_H
#define PPROF_STRUCTURE_ROLES_H

#include "pprof/trace/trace.h"

enum node_role {
    NODE_TIMER,      /* the program's own, or the root */
    NODE_QUERY,      /* an MPI call that only looks something up, as MPI_Wtime does */
    NODE_POLL,       /* an MPI call that is repeated until it succeeds */
    NODE_MPI,        /* any other */
    NODE_INSIDE_MPI, /* what such a call runs */
    NODE_OPENMP,     /* a construct, in which the thread computes */
    NODE_WAIT,       /* for other threads */
};

/* An enum node_role for each node of the thread. Release it with free(). */
uint8_t *roles_of_thread(const struct trace *trace, size_t thread);

static inline const char *node_text(const struct trace *trace, size_t thread, uint32_t node)
{
    return catalog_name(&trace->run->catalog, trace->threads.items[thread].nodes[node].name)->text;
}

/* Gives a thread's events one at a time. */
struct event_feed {
    struct trace_reader *reader;
    const struct event *next, *end;
};

static inline struct event_feed feed_open(const struct trace *trace, size_t thread, trace_time from,
                                          trace_time to)
{
    return (struct event_feed){.reader = trace_reader_open(trace, thread, from, to)};
}

/* The next event, which stays the next. NULL at the end. */
static inline const struct event *feed_peek(struct event_feed *feed)
{
    if (feed->next == feed->end) {
        size_t count = trace_reader_next(feed->reader, &feed->next);
        feed->end = count ? feed->next + count : feed->next;
    }
    return feed->next == feed->end ? NULL : feed->next;
}

static inline const struct event *feed_next(struct event_feed *feed)
{
    return feed_peek(feed) ? feed->next++ : NULL;
}

static inline void feed_close(struct event_feed *feed)
{
    trace_reader_close(feed->reader);
}

#endif
