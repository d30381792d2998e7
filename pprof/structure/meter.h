/* How much a thread's counters advance within stretches of time that come in order. */
#ifndef PPROF_STRUCTURE_METER_H
#define PPROF_STRUCTURE_METER_H

#include "pprof/structure/feed.h"
#include "pprof/structure/known_counters.h"

/* A burst, an iteration or one call of a timer. */
struct instance {
    trace_time start, end;
};

static inline double instance_ns(struct instance instance)
{
    return (double)(instance.end - instance.start);
}

/* The arrays have a place for each counter of the catalog. */
struct meter {
    struct event_feed feed;
    size_t count;
    int64_t *now;
    bool *is_counted;  /* by the program, as far as has been seen */
    int64_t *at_start; /* of the last instance */
    double *gained;    /* in it */
};

/* Software counters count from `from` on. */
void meter_open(struct meter *meter, const struct trace *trace, size_t thread, trace_time from);
void meter_measure(struct meter *meter, struct instance instance);
void meter_close(struct meter *meter);

#endif
