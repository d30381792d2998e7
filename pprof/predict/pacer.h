/* Turns a thread's measured time into predicted time, wherever it waits for nobody. */
#ifndef PPROF_PREDICT_PACER_H
#define PPROF_PREDICT_PACER_H

#include <math.h>

#include "pprof/trace/trace.h"

/* A period in which balancing multiplies a rank's work. The last ends at INT64_MAX. */
struct stretch {
    trace_time end;
    double factor;
};

/* What a measured nanosecond becomes. */
struct pace {
    const double *in_node;
    double in_flush;
    const struct stretch *stretch; /* the current one; NULL, as is the rest, unless balanced */
    const bool *is_work;           /* for each node */
    double highest_factor;
};

/* Start with the first three set. */
struct pacer {
    const struct trace_node *nodes;
    struct pace pace;
    trace_time now;
    trace_time flush_end;
    uint32_t node;
};

/* The measured time up to then, with each stretch's factor. */
static inline double pacer_stretched(struct pacer *pacer, trace_time time)
{
    struct pace *pace = &pacer->pace;
    double length = 0;
    for (trace_time from = pacer->now; from < time;) {
        while (pace->stretch->end <= from)
            pace->stretch++;
        trace_time to = pace->stretch->end < time ? pace->stretch->end : time;
        length += (double)(to - from) * fmin(pace->stretch->factor, pace->highest_factor);
        from = to;
    }
    return length;
}

/* Returns the predicted time that passes. */
static inline double pacer_advance(struct pacer *pacer, trace_time time)
{
    if (time <= pacer->now)
        return 0;
    double passed = 0;
    if (pacer->flush_end > pacer->now) {
        trace_time end = pacer->flush_end < time ? pacer->flush_end : time;
        passed = (double)(end - pacer->now) * pacer->pace.in_flush;
        pacer->now = end;
    }
    bool is_stretched = pacer->pace.stretch && pacer->pace.is_work[pacer->node];
    passed += (is_stretched ? pacer_stretched(pacer, time) : (double)(time - pacer->now)) *
              pacer->pace.in_node[pacer->node];
    pacer->now = time;
    return passed;
}

/* Call after advancing to the event. */
static inline void pacer_follow(struct pacer *pacer, const struct event *event)
{
    if (event->kind == EVENT_ENTER)
        pacer->node = event->node;
    else if (event->kind == EVENT_LEAVE)
        pacer->node = pacer->nodes[event->node].parent;
    else if (event->kind == EVENT_FLUSH && event->flush_duration < INT64_MAX - event->time)
        pacer->flush_end = event->time + event->flush_duration;
}

#endif
