/* From a process's ticks to the trace's time. */
#ifndef PPROF_TRACE_CLOCK_H
#define PPROF_TRACE_CLOCK_H

#include <stddef.h>

#include "pprof/trace/event.h"

/* Neither ticks nor times get larger, so that sums of two cannot overflow. */
#define LAST_MOMENT (INT64_C(1) << 61)

struct period_of_trace {
    trace_time from, to; /* `to` is outside it */
};

/* For times or ticks. Both bounds are inside. */
static inline trace_time time_within(trace_time time, trace_time from, trace_time to)
{
    time = time < to ? time : to;
    return time > from ? time : from;
}

/* A correction moves each time by a shift: 0 before the first knot, in a straight line between
 * knots, and constant after the last. Knots are in order, and `at + shift` never falls. Where
 * several have one `at`, the last counts from there on. */
struct time_knot {
    trace_time at, shift;
};

trace_time time_corrected(const struct time_knot *knots, size_t count, trace_time time);

/* Makes any knots obey the rules. */
void time_knots_repair(struct time_knot *knots, size_t count);

struct clock_map {
    int64_t origin; /* a tick */
    double origin_ns, ns_per_tick;
    struct time_knot *knots;
    size_t knot_count;
};

trace_time clock_time(const struct clock_map *clock, int64_t tick);
trace_time clock_duration(const struct clock_map *clock, int64_t ticks);

/* The first tick whose time is at least `time`, or one past LAST_MOMENT. */
int64_t clock_first_tick(const struct clock_map *clock, trace_time time);

/* Turns ticks into times, in events that are in order. */
void clock_apply(const struct clock_map *clock, struct event *events, size_t count);

#endif
