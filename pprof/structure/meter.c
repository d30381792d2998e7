#include "pprof/structure/meter.h"

#include <stdlib.h>
#include <string.h>

void meter_open(struct meter *meter, const struct trace *trace, size_t thread, trace_time from)
{
    size_t count = trace->run->catalog.counters.count;
    *meter = (struct meter){.count = count,
                            .now = allocate(count, sizeof *meter->now),
                            .is_counted = allocate(count, sizeof *meter->is_counted),
                            .at_start = allocate(count, sizeof *meter->at_start),
                            .gained = allocate(count, sizeof *meter->gained)};
    if (count)
        meter->feed = feed_open(trace, thread, from, trace->end);
}

static void advance(struct meter *meter, trace_time time)
{
    for (const struct event *event; (event = feed_peek(&meter->feed)) && event->time <= time;
         meter->feed.next++) {
        if (event->kind != EVENT_COUNTER && event->kind != EVENT_COUNT)
            continue;
        meter->is_counted[event->counter.counter] = event->kind == EVENT_COUNT;
        int64_t *value = &meter->now[event->counter.counter];
        *value = (int64_t)((uint64_t)event->counter.value +
                           (event->kind == EVENT_COUNT ? (uint64_t)*value : 0));
    }
}

void meter_measure(struct meter *meter, struct instance instance)
{
    if (!meter->count)
        return;
    advance(meter, instance.start);
    memcpy(meter->at_start, meter->now, meter->count * sizeof *meter->now);
    advance(meter, instance.end);
    for (size_t i = 0; i < meter->count; i++)
        meter->gained[i] =
            (double)(int64_t)((uint64_t)meter->now[i] - (uint64_t)meter->at_start[i]);
}

void meter_close(struct meter *meter)
{
    feed_close(&meter->feed);
    free(meter->now);
    free(meter->is_counted);
    free(meter->at_start);
    free(meter->gained);
}
