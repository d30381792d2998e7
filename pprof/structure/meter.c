#include "pprof/structure/meter.h"

#include <stdlib.h>
#include <string.h>

#include "lib/format/format.h"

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

static uint32_t first_of(const struct catalog *catalog, const char *const *names)
{
    for (; *names; names++)
        for (uint32_t i = 0; i < catalog->counters.count; i++)
            if (strcasecmp(map_key(&catalog->counters, i), *names) == 0)
                return i;
    return NO_INDEX;
}

struct known_counters known_counters_of(const struct catalog *catalog)
{
    static const char *const instructions[] = {"PAPI_TOT_INS", "perf::INSTRUCTIONS", "instructions",
                                               NULL};
    static const char *const cycles[] = {"PAPI_TOT_CYC", "perf::CYCLES", "perf::CPU-CYCLES",
                                         "cycles",       "cpu-cycles",   NULL};
    static const char *const clocks[] = {"cpu_time", "perf::TASK-CLOCK", NULL};
    struct known_counters known = {.instructions = first_of(catalog, instructions),
                                   .cycles = first_of(catalog, cycles),
                                   .cpu_time = first_of(catalog, clocks)};
    known.work = known.instructions;
    for (uint32_t i = 0; known.work == NO_INDEX && i < catalog->counters.count; i++)
        if (i != known.cycles && i != known.cpu_time &&
            !(catalog_counter_flags(catalog, i) & COUNTER_NANOSECONDS))
            known.work = i;
    return known;
}
