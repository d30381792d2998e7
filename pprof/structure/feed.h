/* Gives a thread's events one at a time. */
#ifndef PPROF_STRUCTURE_FEED_H
#define PPROF_STRUCTURE_FEED_H

#include "pprof/trace/trace.h"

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
