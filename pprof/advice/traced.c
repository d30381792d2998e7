#include "pprof/advice/traced.h"

#include <stdlib.h>

#include "pprof/replay/critical.h"
#include "pprof/replay/job.h"
#include "pprof/replay/waits.h"

/* Close the trace either way. */
static bool start_replay(const struct evidence *evidence, struct trace *trace,
                         struct replay *replay, struct messages *unsaid)
{
    struct study *study = evidence->study;
    struct period_of_trace period;
    if (!trace_open(trace, &study->run, unsaid) ||
        !period_of_query(&study->query->trace, trace->end, &period, unsaid))
        return false;
    *replay = (struct replay){.trace = trace,
                              .scope = {period.from, period.to, study->query->ranks, 0},
                              .is_shared = study->is_of_command};
    bool is_whole = trace->processes.count >= study->run.members.count;
    for (size_t i = 0; i < trace->processes.count; i++)
        is_whole &= trace->processes.items[i].is_whole;
    return is_whole;
}

static void prefer_measured_waits(struct call_evidence *call)
{
    double all_s = 0;
    for (size_t pattern = 0; pattern < PATTERN_COUNT; pattern++)
        all_s += call->pattern_s[pattern];
    /* A trace does not say who shares a window, so a fence keeps its estimate. */
    if (call->kind != CALL_FENCE || all_s > 0)
        call->waited_s = (struct spread){0};
    /* MPI_Wait may complete a non-blocking collective. */
    if (call->kind == CALL_RECEIVE &&
        call->pattern_s[PATTERN_LATE_SENDER] + call->pattern_s[PATTERN_LATE_RECEIVER] < all_s / 2)
        call->kind = CALL_COLLECTIVE;
}

static void take_waits(struct evidence *evidence, const struct replay *replay)
{
    struct map of_ranks = {.value_size = sizeof(double)};
    size_t position = 0;
    for (const struct waiting *sum; (sum = ledger_next(&replay->sums, &position));) {
        struct waiting_key key = waiting_key_of(sum);
        const struct trace_thread *thread = &replay->trace->threads.items[key.thread];
        const struct trace_node *node = &thread->nodes[key.node];
        uint32_t call = evidence_find_call(evidence, node->name, node->site);
        if (thread->number != 0 || call == NO_INDEX)
            continue;
        double time_s = (double)sum->time / 1e9;
        struct blame cause = {call, key.cause_rank}, victim = {call, thread->rank};
        evidence_call(evidence, call)->pattern_s[key.pattern] += time_s;
        *(double *)map_get(&evidence->blame, &cause, sizeof cause) += time_s;
        *(double *)map_get(&of_ranks, &victim, sizeof victim) += time_s;
    }
    for (size_t i = 0; i < evidence->calls.count; i++)
        prefer_measured_waits(evidence_call(evidence, i));
    for (size_t i = 0; i < of_ranks.count; i++)
        spread_add(
            &evidence_call(evidence, ((const struct blame *)map_key(&of_ranks, i))->call)->waited_s,
            *(const double *)map_value(&of_ranks, i), 0);
    map_clear(&of_ranks);
}

void evidence_add_waits(struct evidence *evidence)
{
    if (!evidence->has_trace || evidence->ranks.count < 2)
        return;
    struct messages unsaid = {0};
    struct trace trace;
    struct replay replay;
    evidence->has_traced_waits = start_replay(evidence, &trace, &replay, &unsaid);
    if (evidence->has_traced_waits) {
        replay.inquiry = &waits_inquiry;
        replay_run(&replay);
        take_waits(evidence, &replay);
        ledger_clear(&replay.sums);
    } else {
        messages_add(evidence->study->messages, SEVERITY_NOTE,
                     "the trace lacks some events, so waits are estimated from the profile");
    }
    trace_close(&trace);
    messages_clear(&unsaid);
}

static uint32_t furthest_above_mean(const struct evidence *evidence, const struct trace *trace,
                                    const struct ledger *times, double *excess_s)
{
    double *critical_s = allocate(evidence->timers.count, sizeof *critical_s);
    size_t position = 0;
    for (const trace_time *time; (time = ledger_next(times, &position));) {
        const struct ledger_key *key = ledger_key_of(time);
        const struct trace_thread *thread = &trace->threads.items[key->first];
        if (key->second < thread->node_count &&
            thread->nodes[key->second].name < evidence->timers.count)
            critical_s[thread->nodes[key->second].name] += (double)*time / 1e9;
    }
    uint32_t furthest = NO_INDEX;
    for (uint32_t name = 0; name < evidence->timers.count; name++) {
        const struct spread *work = &evidence->timers.items[name].work_s;
        if (work->count && critical_s[name] - mean_of(evidence, work) > *excess_s) {
            *excess_s = critical_s[name] - mean_of(evidence, work);
            furthest = name;
        }
    }
    free(critical_s);
    return furthest;
}

uint32_t most_critical_timer(const struct evidence *evidence, double *excess_s)
{
    *excess_s = 0;
    if (!evidence->has_traced_waits)
        return NO_INDEX;
    struct messages unsaid = {0};
    struct trace trace;
    struct replay replay;
    struct critical_path path = {0};
    uint32_t name = NO_INDEX;
    if (start_replay(evidence, &trace, &replay, &unsaid) &&
        critical_path_find(&path, &replay, &unsaid))
        name = furthest_above_mean(evidence, &trace, &path.times, excess_s);
    ledger_clear(&path.times);
    trace_close(&trace);
    messages_clear(&unsaid);
    return name;
}
