/* Puts all clocks on one line of time: that of rank 0's clock. */
#include <math.h>
#include <stdlib.h>

#include "pprof/trace/tables.h"

/* Two samples give a drift if their errors are at most this share of the time between them. */
#define MOST_ERROR_IN_DRIFT 1e-3

struct clock {
    const struct process_facts *first; /* of its processes; NULL if the number is unused */
    struct clock_sample samples[2];    /* the best of each moment */
    size_t sample_count;
    struct clock_map map;
};

struct reference {
    int64_t origin; /* rank 0's tick at time 0 */
    double ns_per_tick;
    uint64_t started_ns; /* the date at time 0 */
};

static void add_process(struct clock *clock, const struct process_facts *facts)
{
    if (!clock->first)
        clock->first = facts;
    for (size_t i = 0; i < facts->sample_count; i++)
        if (i == clock->sample_count || facts->samples[i].error < clock->samples[i].error) {
            clock->samples[i] = facts->samples[i];
            clock->sample_count += i == clock->sample_count;
        }
}

/* Rank 0's ticks for one of this clock's, or 0 if the samples do not tell. */
static double measured_rate(const struct clock *clock)
{
    const struct clock_sample *samples = clock->samples;
    double own = (double)(samples[1].own - samples[0].own);
    double reference = (double)(samples[1].reference - samples[0].reference);
    bool tells = clock->sample_count == 2 && own > 0 && reference > 0 &&
                 (double)(samples[0].error + samples[1].error) <= MOST_ERROR_IN_DRIFT * own;
    return tells ? reference / own : 0;
}

static double nominal_ns_per_tick(const struct clock *clock)
{
    return 1e9 / clock->first->ticks_per_second;
}

static struct reference find_reference(const struct clock *clocks, size_t count,
                                       const struct process_facts *lowest)
{
    struct reference reference = {lowest->first_tick, 1e9 / lowest->ticks_per_second,
                                  lowest->started_ns};
    /* Without rank 0's profile, another's samples say how its clock went. */
    for (const struct clock *clock = clocks; lowest->rank != 0 && clock < clocks + count; clock++) {
        if (clock->sample_count == 0)
            continue;
        double rate = measured_rate(clock), own = nominal_ns_per_tick(clock);
        double elapsed = (double)(clock->samples[0].own - clock->first->first_tick) * own;
        return (struct reference){clock->samples[0].reference, rate > 0 ? own / rate : own,
                                  clock->first->started_ns +
                                      (uint64_t)fmin(fmax(elapsed, 0), 1e18)};
    }
    return reference;
}

static struct clock_map map_of(const struct clock *clock, const struct reference *reference,
                               bool is_reference)
{
    double nominal = nominal_ns_per_tick(clock);
    if (is_reference || clock->sample_count == 0)
        return (struct clock_map){
            .origin = clock->first->first_tick,
            .origin_ns = (double)(int64_t)(clock->first->started_ns - reference->started_ns),
            .ns_per_tick = nominal};
    const struct clock_sample *best = clock->samples;
    best += clock->sample_count == 2 && best[1].error < best[0].error;
    double measured = measured_rate(clock) * reference->ns_per_tick;
    return (struct clock_map){
        .origin = best->own,
        .origin_ns = (double)(best->reference - reference->origin) * reference->ns_per_tick,
        .ns_per_tick = measured > nominal / 2 && measured < nominal * 2 ? measured : nominal};
}

void clocks_align(struct trace_index *index, const struct process_facts *facts, size_t count)
{
    struct clock *clocks = allocate(count, sizeof *clocks);
    for (size_t i = 0; i < count; i++)
        add_process(&clocks[facts[i].clock_number], &facts[i]);
    struct reference reference = find_reference(clocks, count, facts);
    for (size_t i = 0; i < count; i++)
        if (clocks[i].first)
            clocks[i].map = map_of(&clocks[i], &reference, clocks[i].first->rank == 0);

    double earliest = INFINITY;
    for (size_t i = 0; i < index->processes.count; i++) {
        struct process_index *process = &index->processes.items[i];
        while (facts->rank != process->rank)
            facts++;
        process->clock_number = facts->clock_number;
        const struct clock_map *map = &clocks[facts->clock_number].map;
        process->clock = *map;
        earliest = fmin(earliest, (double)(process->first_tick - map->origin) * map->ns_per_tick +
                                      map->origin_ns);
    }
    for (size_t i = 0; i < index->processes.count; i++)
        index->processes.items[i].clock.origin_ns -= earliest;
    free(clocks);
}
