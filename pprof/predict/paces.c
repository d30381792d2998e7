#include "pprof/predict/paces.h"

#include <string.h>

/* For each name, whether the span has time in it or below it. */
static bool *names_with_time(const struct preview *preview, struct pool *pool)
{
    const struct trace *trace = preview->trace;
    bool *names = pool_allocate(pool, trace->run->catalog.names.count, sizeof *names);
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        bool *has_time = pool_allocate(pool, thread->node_count, sizeof *has_time);
        for (uint32_t node = thread->node_count; node-- > 0;) {
            if (has_time[node] || preview->threads[i].nodes[node].time)
                has_time[thread->nodes[node].parent] = names[thread->nodes[node].name] = true;
        }
    }
    return names;
}

static bool apply_scale(const struct catalog *catalog, const bool *has_time,
                        const struct timer_scale *scale, double *scales, struct messages *messages)
{
    struct suggestion suggestion = {.word = scale->timer};
    bool is_known = false, is_used = false;
    for (size_t i = 0; i < catalog->names.count; i++) {
        const char *text = catalog_name(catalog, i)->text;
        if (strcmp(text, scale->timer) == 0) {
            scales[i] *= scale->factor;
            is_known = true;
            is_used |= has_time[i];
        } else if (has_time[i]) {
            suggestion_consider(&suggestion, text);
        }
    }
    if (is_known && !is_used)
        messages_add(messages, SEVERITY_WARNING,
                     "scaling '%s' changes nothing: the trace has no time in it between MPI_Init "
                     "and MPI_Finalize, or a filter kept it out",
                     scale->timer);
    if (is_known)
        return true;
    if (suggestion.best)
        return FAIL(messages, "no timer is called '%s'; did you mean '%s'?", scale->timer,
                    suggestion.best);
    return FAIL(messages, "no timer is called '%s'; `pprof -l` lists the names", scale->timer);
}

/* A timer within itself counts once. */
static bool is_outermost(const struct trace_node *nodes, uint32_t node)
{
    for (uint32_t above = node; above != 0;)
        if (nodes[above = nodes[above].parent].name == nodes[node].name)
            return false;
    return true;
}

static double *paces_of(const struct preview *preview, const struct trace_thread *thread,
                        const struct scenario *scenario, const double *scales, struct pool *pool)
{
    const struct trace_node *nodes = thread->nodes;
    double *paces = pool_allocate(pool, thread->node_count, sizeof *paces);
    for (uint32_t i = 0; i < thread->node_count; i++) {
        double own = scales[nodes[i].name];
        paces[i] =
            (i ? paces[nodes[i].parent] : 1) * (own != 1 && is_outermost(nodes, i) ? own : 1);
    }
    double speed = scenario->machine.cpu_speed.given ? scenario->machine.cpu_speed.value : 1;
    for (uint32_t i = 0; i < thread->node_count; i++) {
        if (preview->manners[nodes[i].name].keeps_its_time)
            continue;
        if (nodes[i].is_mpi && scenario->is_ideal)
            paces[i] = 0;
        else if (!nodes[i].starts_mpi && !nodes[i].ends_mpi)
            paces[i] /= speed;
    }
    return paces;
}

bool paces_plan(struct paces *paces, const struct preview *preview, const struct scenario *scenario,
                struct pool *pool, struct messages *messages)
{
    const struct trace *trace = preview->trace;
    const struct catalog *catalog = &trace->run->catalog;
    paces->scales = pool_allocate(pool, catalog->names.count, sizeof *paces->scales);
    for (size_t i = 0; i < catalog->names.count; i++)
        paces->scales[i] = 1;
    const bool *has_time = scenario->scale_count ? names_with_time(preview, pool) : NULL;
    for (size_t i = 0; i < scenario->scale_count; i++)
        if (!apply_scale(catalog, has_time, &scenario->scales[i], paces->scales, messages))
            return false;

    paces->of_thread = pool_allocate(pool, trace->threads.count, sizeof *paces->of_thread);
    for (size_t i = 0; i < trace->threads.count; i++)
        paces->of_thread[i] = (struct pace){
            .in_node = paces_of(preview, &trace->threads.items[i], scenario, paces->scales, pool),
            .in_flush = scenario->machine.flushes != CHOICE_DROP};
    return true;
}
