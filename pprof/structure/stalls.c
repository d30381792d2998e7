#include "pprof/structure/stalls.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/util/statistics.h"

#define FEWEST_PAIRS 10
#define MOST_PAIRS 2000
#define MOST_INSTANCES 1000000
/* A sample costs at most so many times its delay, which is only the way into the handler. */
#define MOST_DELAYS 4
/* Two instances are alike if they differ by no more than this share, beside that cost. */
#define ALIKE 0.25
#define REMEMBERED 4

static size_t sampled_thread(const struct samples *samples, size_t thread)
{
    size_t sampled = samples->threads.count ? samples_thread_of(samples, thread) : NO_INDEX;
    return sampled != NO_INDEX && samples->threads.items[sampled].delay ? sampled : NO_INDEX;
}

void stalls_open(struct stalls *stalls, const struct samples *samples,
                 const struct traced_part *part, size_t thread, struct stall_costs costs)
{
    size_t sampled = sampled_thread(samples, thread);
    *stalls = (struct stalls){.costs = costs,
                              .cpu_time = known_counters_of(&part->trace.run->catalog).cpu_time};
    if (sampled == NO_INDEX)
        return;
    stalls->reader = sample_reader_open(samples, sampled, part->from, part->to, SAMPLES_OF_CLOCK);
    stalls->next = sample_reader_next(stalls->reader);
}

static size_t count_within(struct stalls *stalls, struct instance instance)
{
    size_t count = 0;
    for (; stalls->next && stalls->next->time < instance.end;
         stalls->next = sample_reader_next(stalls->reader))
        count += stalls->next->time >= instance.start;
    return count;
}

double stalls_deduct(struct stalls *stalls, struct instance instance, const struct meter *meter)
{
    double ns = instance_ns(instance);
    stalls->waited_ns =
        stalls->costs.waits == WAITS_ADDED ? time_off_cpu(ns, meter->gained[stalls->cpu_time]) : 0;
    ns -= stalls->waited_ns;
    stalls->count = count_within(stalls, instance);
    stalls->ns = fmin((double)stalls->count * stalls->costs.sample_ns, fmax(ns - 1, 0));
    return ns - stalls->ns;
}

void stalls_close(struct stalls *stalls)
{
    if (stalls->reader)
        sample_reader_close(stalls->reader);
}

/* The latest instances of one place that had no sample. */
struct undisturbed {
    double ns[REMEMBERED];
    size_t count;
};

/* NAN if none is alike. */
static double excess_over(const struct undisturbed *others, double ns, double most_ns)
{
    for (size_t age = 1; age <= REMEMBERED && age <= others->count; age++) {
        double other = others->ns[(others->count - age) % REMEMBERED];
        if (fabs(ns - other) <= most_ns + ALIKE * other)
            return ns - other;
    }
    return NAN;
}

struct stall_costs stall_costs_of(const struct samples *samples, const struct traced_part *part,
                                  size_t thread, instance_source *next, void *reader)
{
    size_t sampled = sampled_thread(samples, thread);
    double most_ns =
        sampled == NO_INDEX ? 0 : MOST_DELAYS * (double)samples->threads.items[sampled].delay;
    struct map places = {.value_size = sizeof(struct undisturbed)};
    LIST(double) excesses = {0};
    struct stalls stalls;
    struct instance instance;
    uint64_t place = 0;
    struct preemption preemption = {0};
    struct meter meter;
    meter_open(&meter, &part->trace, thread, part->from);
    stalls_open(&stalls, samples, part, thread, (struct stall_costs){0});
    for (size_t seen = 0; stalls.next && seen < MOST_INSTANCES && next(reader, &instance, &place);
         seen++) {
        size_t count = count_within(&stalls, instance);
        meter_measure(&meter, instance);
        if (stalls.cpu_time != NO_INDEX)
            preemption_add(&preemption, place, instance_ns(instance), meter.gained[stalls.cpu_time],
                           count, stalls.next);
        struct undisturbed *others = map_get(&places, &place, sizeof place);
        double excess = count == 1 ? excess_over(others, instance_ns(instance), most_ns) : NAN;
        if (count == 0)
            others->ns[others->count++ % REMEMBERED] = instance_ns(instance);
        else if (!isnan(excess) && excesses.count < MOST_PAIRS)
            LIST_APPEND(excesses, excess);
    }
    double cost =
        excesses.count < FEWEST_PAIRS ? 0 : median_by_sorting(excesses.items, excesses.count);
    struct stall_costs costs = {fmin(fmax(cost, 0), most_ns), preemption_judge(&preemption)};
    preemption_free(&preemption);
    meter_close(&meter);
    stalls_close(&stalls);
    map_clear(&places);
    free(excesses.items);
    return costs;
}
