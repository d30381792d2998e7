#include "pprof/predict/predict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/predict/balance.h"
#include "pprof/predict/mishaps.h"
#include "pprof/predict/paces.h"
#include "pprof/predict/simulation.h"

struct predictor {
    struct preview preview;
    struct fit fit;
    struct network network; /* of the latest run, as is the pool */
    struct pool pool;
};

struct predictor *predictor_open(const struct trace *trace, trace_time from, trace_time to)
{
    struct predictor *predictor = allocate(1, sizeof *predictor);
    preview_take(&predictor->preview, trace, from, to);
    fit_open(&predictor->fit, &predictor->preview);
    return predictor;
}

void predictor_close(struct predictor *predictor)
{
    network_close(&predictor->network);
    fit_free(&predictor->fit);
    preview_free(&predictor->preview);
    pool_free(&predictor->pool);
    free(predictor);
}

static bool check_placement(const struct trace *trace, const struct machine_description *machine,
                            struct messages *messages)
{
    uint32_t last_rank = trace->processes.items[trace->processes.count - 1].rank;
    if (machine->placement == PLACEMENT_LISTED && machine->host_count <= last_rank)
        return FAIL(messages, "the placement lists the hosts of %zu ranks, but the run has %u",
                    machine->host_count, last_rank + 1);
    if (machine->placement != PLACEMENT_AS_MEASURED && machine->placement != PLACEMENT_LISTED &&
        !machine->ranks_per_host.given)
        return FAIL(messages, "a block or cyclic placement needs ranks-per-host as well");
    return true;
}

bool predictor_accepts(struct predictor *predictor, const struct scenario *scenario,
                       struct messages *messages)
{
    struct pool pool = {0};
    struct paces paces;
    bool accepts = check_placement(predictor->preview.trace, &scenario->machine, messages) &&
                   paces_plan(&paces, &predictor->preview, scenario, &pool, messages);
    pool_free(&pool);
    return accepts;
}

static bool is_complete(const struct link_description *link)
{
    return link->has_latency && link->has_bandwidth;
}

static struct link_terms link_for(const struct fit *fit, const struct scenario *scenario,
                                  enum reach reach)
{
    const struct link_description *described = &scenario->machine.links[reach];
    bool borrows = !fit->has_messages[reach] && !network_uses(&fit->network, reach);
    struct link_terms link = fit->network.links[borrows ? !reach : reach];
    if (scenario->is_ideal)
        link = (struct link_terms){.eager_limit = link.eager_limit};
    if (described->has_latency)
        link.latency = described->terms.latency;
    if (described->has_bandwidth)
        memcpy(link.per_byte, described->terms.per_byte, sizeof link.per_byte);
    if (described->has_eager_limit)
        link.eager_limit = described->terms.eager_limit;
    return link;
}

/* Returns whether the scenario says all that its messages cost. */
static bool build_network(struct predictor *predictor, const struct scenario *scenario,
                          struct messages *messages)
{
    static const char *const places[] = {"inside a host", "between hosts"};
    struct network *network = &predictor->network;
    struct machine_description machine = scenario->machine;
    /* Fitted times hold the contention that there was, and a stated bandwidth does not. */
    if (!machine.rank_links.given &&
        (machine.links[REACH_INSIDE].has_bandwidth || machine.links[REACH_BETWEEN].has_bandwidth))
        machine.rank_links = (struct optional_real){1, true};
    network_open(network, &predictor->preview, &machine);
    bool is_described = true, is_used = false;
    for (enum reach reach = 0; reach < REACH_COUNT; reach++) {
        network->links[reach] = link_for(&predictor->fit, scenario, reach);
        is_used |= network_uses(network, reach);
        if (!network_uses(network, reach) || is_complete(&machine.links[reach]))
            continue;
        is_described = false;
        if (!scenario->is_ideal && !network_uses(&predictor->fit.network, reach))
            messages_add(messages, SEVERITY_WARNING,
                         "the run sent nothing %s, so that is taken to be as fast as %s; set "
                         "latency.%s and bandwidth.%s",
                         places[reach], places[!reach], reach_names[reach], reach_names[reach]);
    }
    return scenario->is_ideal || (is_used ? is_described : is_complete(machine.links));
}

static double useful_seconds(const struct trace_thread *thread, const struct node_preview *nodes)
{
    trace_time useful = 0;
    for (uint32_t i = 0; i < thread->node_count; i++)
        useful += thread->nodes[i].is_overhead ? 0 : nodes[i].time;
    return (double)useful / 1e9;
}

static void sum_up(struct predictor *predictor, const struct scenario *scenario,
                   const struct thread_result *results, struct prediction *prediction)
{
    const struct preview *preview = &predictor->preview;
    const struct trace *trace = preview->trace;
    struct rank_prediction *ranks =
        pool_allocate(&predictor->pool, trace->processes.count, sizeof *ranks);
    *prediction = (struct prediction){.ranks = ranks, .network = &predictor->network};
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct thread_preview *thread = &preview->threads[i];
        uint32_t number = trace->threads.items[i].rank;
        if (!thread->leads || (scenario->ranks && scenario->ranks->ranges.count &&
                               !rank_set_has(scenario->ranks, number)))
            continue;
        struct rank_prediction rank = {
            .rank = number,
            .host = predictor->network.hosts[thread->process],
            .measured_s = (double)(thread->to - thread->from) / 1e9,
            .predicted_s = round(results[i].end - (double)thread->from) / 1e9,
            .useful_s = useful_seconds(&trace->threads.items[i], thread->nodes),
            .mpi_s = round(results[i].mpi) / 1e9,
            .stalls_s = round(results[i].stalls) / 1e9,
        };
        ranks[prediction->rank_count++] = rank;
        prediction->measured_s = fmax(prediction->measured_s, rank.measured_s);
        prediction->predicted_s = fmax(prediction->predicted_s, rank.predicted_s);
        prediction->stalls_s = fmax(prediction->stalls_s, rank.stalls_s);
    }
}

/* Any other scenario needs only the eager limits, which its own replay finds. */
static bool needs_fitted_times(const struct fit *fit, const struct scenario *scenario)
{
    const struct machine_description *machine = &scenario->machine;
    bool states_costs = scenario->is_ideal || (is_complete(&machine->links[REACH_INSIDE]) &&
                                               is_complete(&machine->links[REACH_BETWEEN]));
    /* The times decide whether an unused link borrows the other's limit. */
    return !states_costs || machine->stalls == CHOICE_KEEP ||
           !network_uses(&fit->network, REACH_INSIDE);
}

static struct costing replay(struct predictor *predictor, const struct scenario *scenario,
                             const struct paces *paces, struct thread_result *results,
                             struct messages *messages)
{
    const struct machine_description *machine = &scenario->machine;
    network_close(&predictor->network);
    struct costing costing = {.fit = &predictor->fit,
                              .machine = machine,
                              .scales = paces->scales,
                              .is_described = build_network(predictor, scenario, messages)};
    costing.keeps_stalls =
        machine->stalls == CHOICE_OPEN ? !costing.is_described : machine->stalls == CHOICE_KEEP;
    bool moves_ranks = machine->placement == PLACEMENT_LISTED || machine->ranks_per_host.given;
    struct recorder *recorder = scenario->copy ? recorder_open(scenario->copy, &predictor->network,
                                                               moves_ranks, paces->of_thread)
                                               : NULL;
    memset(results, 0, predictor->preview.trace->threads.count * sizeof *results);
    traffic_open(&costing.traffic, &predictor->network, &predictor->fit.network);
    simulate(&predictor->preview, &costing, paces->of_thread, recorder, results);
    traffic_close(&costing.traffic);
    if (recorder)
        recorder_close(recorder);
    return costing;
}

bool predictor_run(struct predictor *predictor, const struct scenario *scenario,
                   struct prediction *prediction, struct messages *messages)
{
    struct preview *preview = &predictor->preview;
    struct fit *fit = &predictor->fit;
    pool_free(&predictor->pool);
    struct paces paces;
    if (!check_placement(preview->trace, &scenario->machine, messages) ||
        !paces_plan(&paces, preview, scenario, &predictor->pool, messages))
        return false;
    if (scenario->is_balanced)
        balance_paces(preview, paces.of_thread, &predictor->pool);

    /* A replay that is being written cannot be repeated. */
    if (!fit->has_times && (scenario->copy || needs_fitted_times(fit, scenario)))
        fit_to_trace(fit, preview);
    struct thread_result *results =
        pool_allocate(&predictor->pool, preview->trace->threads.count, sizeof *results);
    struct costing costing = replay(predictor, scenario, &paces, results, messages);
    if (!fit->has_times && fit_eager_limits(fit, costing.traffic.evidence))
        costing = replay(predictor, scenario, &paces, results, messages);
    mishaps_explain(&costing.traffic.mishaps, preview, messages);
    sum_up(predictor, scenario, results, prediction);
    return true;
}
