#include "pprof/structure/main_loop.h"

#include "pprof/analysis/sites.h"
#include "pprof/structure/reports.h"

/* A loop that covers this share of its thread's time ends the search. */
#define ENOUGH_SHARE 0.3

static bool is_enough(const struct loop *loop, trace_time working_ns)
{
    return loop->source != LOOP_NONE && loop->covered_ns >= ENOUGH_SHARE * (double)working_ns;
}

static void keep_better(struct loop *best, struct loop *other)
{
    bool is_better = other->source != LOOP_NONE &&
                     (best->source == LOOP_NONE || other->covered_ns > 2 * best->covered_ns);
    loop_free(is_better ? best : other);
    if (is_better)
        *best = *other;
}

static bool next_iteration(void *reader, struct instance *iteration, uint64_t *place)
{
    *place = 0;
    return loop_reader_next(reader, iteration);
}

struct stall_costs loop_stall_costs(const struct loop *loop, struct recording *recording)
{
    if (loop->source == LOOP_OF_SAMPLES || !recording_open_samples(recording, false))
        return (struct stall_costs){0};
    struct loop_reader reader;
    loop_reader_open(&reader, loop);
    struct stall_costs costs = stall_costs_of(&recording->samples, &recording->part, loop->thread,
                                              next_iteration, &reader);
    loop_reader_close(&reader);
    return costs;
}

/* The times between calls say little while the thread waits for a core, but its CPU time does. */
static void find_in_thread(struct loop *loop, struct recording *recording, size_t thread)
{
    const struct traced_part *part = &recording->part;
    double wanted_ns = recording->study->query->structure.period.value * 1e9;
    loop_find_in_calls(loop, &part->trace, thread, part->from, part->to, wanted_ns, NO_INDEX);
    if (loop->source == LOOP_NONE || loop_stall_costs(loop, recording).waits == WAITS_NONE)
        return;
    struct loop paced;
    loop_find_in_calls(&paced, &part->trace, thread, part->from, part->to, wanted_ns,
                       known_counters_of(&part->trace.run->catalog).cpu_time);
    loop_free(paced.source == LOOP_NONE ? &paced : loop);
    if (paced.source != LOOP_NONE)
        *loop = paced;
}

void main_loop_find(struct loop *loop, struct recording *recording, size_t place)
{
    const struct traced_part *part = &recording->part;
    const size_t *threads = part->threads.items;
    find_in_thread(loop, recording, threads[place]);
    trace_time working_ns = loop->vocabulary.working_ns;
    struct loop other;
    size_t end = end_of_rank(part, place);
    for (size_t i = place + 1; i < end && !is_enough(loop, working_ns); i++) {
        find_in_thread(&other, recording, threads[i]);
        keep_better(loop, &other);
    }
    if (!is_enough(loop, working_ns) && recording_open_samples(recording, false)) {
        loop_find_in_samples(&other, recording, threads[place]);
        keep_better(loop, &other);
    }
}

const char *loop_node_text(struct recording *recording, const struct loop *loop, uint32_t node,
                           struct pool *pool)
{
    if (node == NO_INDEX)
        return NULL;
    struct study *study = recording->study;
    const struct trace *trace = &recording->part.trace;
    uint32_t site = trace->threads.items[loop->thread].nodes[node].site;
    const char *name = node_text(trace, loop->thread, node);
    if (site == NO_INDEX || site_is_unknown(&study->run.catalog, site))
        return name;
    return pool_printf(pool, "%s in %s", name,
                       place_text(study_resolve(study, site)->frames, pool));
}

const char *lack_of_loop(struct recording *recording, const struct rank_set *ranks)
{
    struct pool *pool = &recording->study->pool;
    return pool_printf(pool, "no iteration was found in %s: no MPI call or timer repeats%s",
                       rank_set_phrase(ranks, pool),
                       recording->has_samples
                           ? ", and the samples show no period; run longer, sample faster with "
                             "--sample=HZ, or put a timer in the loop"
                           : "; put a timer in the loop, or run with --sample so that its period "
                             "shows in the samples");
}
