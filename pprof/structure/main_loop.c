#include "pprof/structure/main_loop.h"

#include "pprof/analysis/sites.h"
#include "pprof/structure/reports.h"

/* A loop that covers this share of its thread's time ends the search. */
#define ENOUGH_SHARE 0.3

bool evidence_open(struct evidence *evidence, struct study *study)
{
    *evidence = (struct evidence){.study = study};
    evidence->naming = (struct naming){.study = study, .samples = &evidence->samples};
    return traced_part_open(&evidence->part, study);
}

bool evidence_open_samples(struct evidence *evidence, bool are_needed)
{
    struct study *study = evidence->study;
    if (evidence->has_tried_samples)
        return evidence->has_samples;
    evidence->has_tried_samples = true;
    evidence->has_samples = samples_open(&evidence->samples, &study->run, &evidence->part.trace,
                                         &study->query->ranks, study->messages);
    if (!are_needed)
        map_clear(&study->messages->texts[SEVERITY_ERROR]);
    return evidence->has_samples;
}

void evidence_close(struct evidence *evidence)
{
    naming_free(&evidence->naming);
    if (evidence->has_tried_samples)
        samples_close(&evidence->samples);
    traced_part_close(&evidence->part);
}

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

struct stall_costs loop_stall_costs(const struct loop *loop, struct evidence *evidence)
{
    if (loop->source == LOOP_OF_SAMPLES || !evidence_open_samples(evidence, false))
        return (struct stall_costs){0};
    struct loop_reader reader;
    loop_reader_open(&reader, loop);
    struct stall_costs costs =
        stall_costs_of(&evidence->samples, &evidence->part, loop->thread, next_iteration, &reader);
    loop_reader_close(&reader);
    return costs;
}

/* The times between calls say little while the thread waits for a core, but its CPU time does. */
static void find_in_thread(struct loop *loop, struct evidence *evidence, size_t thread)
{
    const struct traced_part *part = &evidence->part;
    double wanted_ns = evidence->study->query->structure.period.value * 1e9;
    loop_find_in_calls(loop, &part->trace, thread, part->from, part->to, wanted_ns, NO_INDEX);
    if (loop->source == LOOP_NONE || loop_stall_costs(loop, evidence).waits == WAITS_NONE)
        return;
    struct loop paced;
    loop_find_in_calls(&paced, &part->trace, thread, part->from, part->to, wanted_ns,
                       known_counters_of(&part->trace.run->catalog).cpu_time);
    loop_free(paced.source == LOOP_NONE ? &paced : loop);
    if (paced.source != LOOP_NONE)
        *loop = paced;
}

void main_loop_find(struct loop *loop, struct evidence *evidence, size_t place)
{
    const struct traced_part *part = &evidence->part;
    const size_t *threads = part->threads.items;
    find_in_thread(loop, evidence, threads[place]);
    trace_time working_ns = loop->vocabulary.working_ns;
    struct loop other;
    size_t end = end_of_rank(part, place);
    for (size_t i = place + 1; i < end && !is_enough(loop, working_ns); i++) {
        find_in_thread(&other, evidence, threads[i]);
        keep_better(loop, &other);
    }
    if (!is_enough(loop, working_ns) && evidence_open_samples(evidence, false)) {
        loop_find_in_samples(&other, evidence, threads[place]);
        keep_better(loop, &other);
    }
}

const char *loop_node_text(struct evidence *evidence, const struct loop *loop, uint32_t node,
                           struct pool *pool)
{
    if (node == NO_INDEX)
        return NULL;
    struct study *study = evidence->study;
    const struct trace *trace = &evidence->part.trace;
    uint32_t site = trace->threads.items[loop->thread].nodes[node].site;
    const char *name = node_text(trace, loop->thread, node);
    if (site == NO_INDEX || site_is_unknown(&study->run.catalog, site))
        return name;
    return pool_printf(pool, "%s in %s", name,
                       place_text(study_resolve(study, site)->frames, pool));
}

const char *lack_of_loop(struct evidence *evidence, const struct rank_set *ranks)
{
    struct pool *pool = &evidence->study->pool;
    return pool_printf(pool, "no iteration was found in %s: no MPI call or timer repeats%s",
                       rank_set_phrase(ranks, pool),
                       evidence->has_samples
                           ? ", and the samples show no period; run longer, sample faster with "
                             "--sample=HZ, or put a timer in the loop"
                           : "; put a timer in the loop, or run with --sample so that its period "
                             "shows in the samples");
}
