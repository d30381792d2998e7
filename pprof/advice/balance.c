/* Work that some ranks have more of than others. */
#include <math.h>
#include <stdlib.h>

#include "pprof/advice/findings.h"
#include "pprof/advice/sampled.h"
#include "pprof/advice/traced.h"

#define UNEVEN_RATIO 1.1 /* of the highest to the mean */
#define SOLO_SHARE 0.1   /* that the others do, beside the one */
#define IDLE_SHARE 0.01  /* the same, where they only pass through */
#define WAITS_MAY_LACK 0.2

static bool is_solo(const struct evidence *evidence, const struct spread *work, double share)
{
    double others = work->sum - work->max;
    return others <= work->max / 2 &&
           others <= share * work->max * (double)(evidence->ranks.count - 1);
}

static const char *describe_work(struct advice *advice, uint32_t name)
{
    const struct evidence *evidence = &advice->evidence;
    const struct timer_evidence *timer = &evidence->timers.items[name];
    const struct rank_evidence *slow = highest_of(evidence, &timer->work_s);
    bool has_hosts = evidence->study->run.catalog.hosts.count > 1;
    return PHRASE(advice, "Rank %u%s%s spends %s in %s, against a mean of %s and a least of %s.",
                  slow->rank, has_hosts ? " on " : "",
                  has_hosts ? study_host(evidence->study, slow->host) : "",
                  readable_seconds(timer->work_s.max).text, timer_text(advice, name),
                  readable_seconds(mean_of(evidence, &timer->work_s)).text,
                  readable_seconds(least_of(evidence, &timer->work_s)).text);
}

static const char *remedy_for(const struct advice *advice, uint32_t name, bool is_serial)
{
    const struct timer_evidence *timer = &advice->evidence.timers.items[name];
    if (is_serial)
        return "Share this work among the ranks, or let the others go on meanwhile.";
    if (timer->calls.max >= UNEVEN_RATIO * mean_of(&advice->evidence, &timer->calls))
        return "Some ranks enter it more often than others: deal its calls out evenly.";
    return "Spread this work evenly: weigh the decomposition by cost, or hand work out on demand.";
}

static void sharpen_with_samples(struct advice *advice, struct finding *finding, uint32_t name,
                                 bool is_untimed)
{
    const struct hot_spot *spot = hot_spot_of(&advice->evidence, name);
    if (!spot || spot->excess_s < finding->cost_s / 4)
        return;
    const struct rank_evidence *slow =
        highest_of(&advice->evidence, &advice->evidence.timers.items[name].work_s);
    finding->name = is_untimed ? spot->function : finding->name;
    if (spot->place.line) {
        finding->place = &spot->place;
        finding->is_place_of_wait = false;
    }
    finding->evidence =
        PHRASE(advice, "%s Samples put %s of its extra time in %s.", finding->evidence,
               readable_seconds(spot->excess_s).text, spot->function);
    finding->command =
        command_for(advice, PHRASE(advice, "samples --lines --ranks %u", slow->rank));
}

/* The receive in which ranks that have none of this work wait for those that have it; or NULL. */
static struct call_evidence *starved_receive(const struct advice *advice, uint32_t name,
                                             double cost_s)
{
    const struct evidence *evidence = &advice->evidence;
    const struct spread *work = &evidence->timers.items[name].work_s;
    struct call_evidence *call = call_that_waits_for(advice, highest_of(evidence, work), cost_s);
    if (!call || call->kind != CALL_RECEIVE)
        return NULL;
    /* A timer around both roles is on every rank, but the receivers only pass through it. */
    double senders = (double)(evidence->ranks.count - call->calls.count);
    bool has_two_roles = 2 * senders <= (double)evidence->ranks.count &&
                         least_of(evidence, work) <= SOLO_SHARE * work->max &&
                         work->sum <= (1 + SOLO_SHARE) * senders * work->max;
    has_two_roles |= 2 * work->count <= evidence->ranks.count && (double)work->count <= senders;
    return has_two_roles || is_solo(evidence, work, SOLO_SHARE) ? call : NULL;
}

static void add_imbalance(struct advice *advice, uint32_t name, double cost_s)
{
    const struct evidence *evidence = &advice->evidence;
    const struct timer_evidence *timer = &evidence->timers.items[name];
    const struct rank_evidence *slow = highest_of(evidence, &timer->work_s);
    struct call_evidence *call = starved_receive(advice, name, cost_s);
    if (call) {
        add_late_sender(advice, call, cost_s, describe_work(advice, name));
        return;
    }
    call = call_that_waits_for(advice, slow, cost_s);
    bool is_untimed = strcmp(name_text(advice, name), ROOT_NAME) == 0;
    bool happens_once = timer->calls.max == 1 && !is_untimed;
    bool is_serial =
        is_solo(evidence, &timer->work_s, SOLO_SHARE) &&
        (timer->calls.count == 1 || happens_once || (call && call->kind == CALL_FROM_ROOT) ||
         (!is_untimed && is_solo(evidence, &timer->work_s, IDLE_SHARE)));
    const char *waits = call ? PHRASE(advice, " The others wait for it, most of all in %s.",
                                      call_text(advice, call))
                             : "";
    const char *command =
        is_untimed ? PHRASE(advice, "mpiexec -n %u profrun --sample PROGRAM && pprof samples %u",
                            evidence->study->run.size, slow->rank)
                   : command_for(advice, PHRASE(advice, "callpath --ranks %u", slow->rank));
    LIST_APPEND(
        advice->findings,
        (struct finding){.kind = is_serial ? FINDING_SERIAL_SECTION : FINDING_LOAD_IMBALANCE,
                         .name = name_text(advice, name),
                         .place = call_place(advice, call),
                         .is_place_of_wait = true,
                         .cost_s = cost_s,
                         .evidence = PHRASE(advice, "%s%s", describe_work(advice, name), waits),
                         .advice = remedy_for(advice, name, is_serial),
                         .command = command});
    struct finding *added = &advice->findings.items[advice->findings.count - 1];
    place_at_function(advice, added, name);
    sharpen_with_samples(advice, added, name, is_untimed);
    claim_waits(advice, call, cost_s);
}

/* 0 if it is too small to speak of. */
static double imbalance_of(const struct advice *advice, uint32_t name)
{
    const struct spread *work = &advice->evidence.timers.items[name].work_s;
    double mean = mean_of(&advice->evidence, work);
    return work->max - mean >= advice->least_s && work->max >= UNEVEN_RATIO * mean
               ? work->max - mean
               : 0;
}

/* Timers that are uneven in different ways cost time only if the ranks wait between them. */
static bool blame_each_timer(struct advice *advice)
{
    double sum = 0;
    for (uint32_t name = 0; name < advice->evidence.timers.count; name++)
        sum += imbalance_of(advice, name);
    if (sum == 0 || unexplained_s(advice) < (1 - WAITS_MAY_LACK) * sum)
        return false;
    /* A late sender comes first: what its receiver then does alone follows from it. */
    bool *is_done = allocate(advice->evidence.timers.count, sizeof *is_done);
    for (int round = 0; round < 2; round++) {
        for (uint32_t name = 0; name < advice->evidence.timers.count; name++) {
            double cost_s = is_done[name] ? 0 : imbalance_of(advice, name);
            if (cost_s == 0 || unexplained_s(advice) < cost_s / 4 ||
                (round == 0 && !starved_receive(advice, name, cost_s)))
                continue;
            add_imbalance(advice, name, cost_s);
            is_done[name] = true;
        }
    }
    free(is_done);
    return true;
}

/* How far the rank's time in each timer is above the mean. free() them. */
static double *excesses_of(const struct evidence *evidence, const struct rank_evidence *rank)
{
    double *excess = allocate(evidence->timers.count, sizeof *excess);
    const struct profile *profile = study_next(evidence->study, &(size_t){rank->position});
    for (size_t i = 0; profile && i < profile->threads.items->node_count; i++) {
        const struct node *node = &profile->threads.items->nodes[i];
        if (node->name < evidence->timers.count && is_work(evidence, node))
            excess[node->name] += profile_seconds(profile, node->own_ticks);
    }
    for (size_t name = 0; name < evidence->timers.count; name++)
        excess[name] -= mean_of(evidence, &evidence->timers.items[name].work_s);
    return excess;
}

static void blame_slowest_rank(struct advice *advice)
{
    const struct evidence *evidence = &advice->evidence;
    const struct spread *work = &evidence->work_s;
    double left_s = work->max - work->mean;
    if (left_s < advice->least_s)
        return;
    double *excess = excesses_of(evidence, highest_of(evidence, work));
    for (bool is_first = true; left_s >= advice->least_s; is_first = false) {
        uint32_t name = 0;
        for (uint32_t other = 1; other < evidence->timers.count; other++)
            name = excess[other] > excess[name] ? other : name;
        double cost_s = fmin(excess[name], left_s);
        if (cost_s < advice->least_s || imbalance_of(advice, name) == 0) {
            /* Many timers add up to it. */
            if (is_first && cost_s > 0 && work->max >= UNEVEN_RATIO * work->mean)
                add_imbalance(advice, name, left_s);
            break;
        }
        add_imbalance(advice, name, cost_s);
        left_s -= cost_s;
        excess[name] = 0;
    }
    free(excess);
}

void check_balance(struct advice *advice)
{
    for (size_t i = 0; i < advice->findings.count; i++)
        if (advice->findings.items[i].kind == FINDING_OUTLYING_HOST)
            return;
    if (advice->evidence.ranks.count > 1 && !blame_each_timer(advice))
        blame_slowest_rank(advice);
}

void check_moving_imbalance(struct advice *advice)
{
    const struct evidence *evidence = &advice->evidence;
    struct call_evidence *longest = NULL;
    double cost_s = 0;
    for (size_t i = 0; i < evidence->calls.count; i++) {
        struct call_evidence *call = evidence_call(evidence, i);
        if (call->kind < CALL_BARRIER)
            continue;
        cost_s += call->unexplained_s;
        longest = !longest || call->unexplained_s > longest->unexplained_s ? call : longest;
    }
    if (!longest || cost_s < least_wait_s(advice))
        return;
    double excess_s;
    uint32_t name = most_critical_timer(evidence, &excess_s);
    name = excess_s >= cost_s / 4 ? name : NO_INDEX;
    const char *cause =
        name == NO_INDEX
            ? (evidence->has_trace ? "The trace does not tell in which timer."
                                   : "A trace would show in which timer.")
            : PHRASE(advice, "The critical path spends %s more in %s than the mean rank does.",
                     readable_seconds(excess_s).text, timer_text(advice, name));
    LIST_APPEND(
        advice->findings,
        (struct finding){
            .kind = FINDING_LOAD_IMBALANCE,
            .name = name_text(advice, name == NO_INDEX ? longest->name : name),
            .place = call_place(advice, longest),
            .is_place_of_wait = true,
            .cost_s = cost_s,
            .evidence = PHRASE(advice,
                               "Ranks wait %s each in collectives, most of all in %s, and now one "
                               "is late, now another. %s",
                               readable_seconds(cost_s).text, call_text(advice, longest), cause),
            .advice = "Balance each step rather than the total, or overlap the collective in its "
                      "non-blocking form. Check too that each rank has a core of its own.",
            .command = trace_command_for(advice, "critical")});
    claim_waits(advice, longest, cost_s);
}
