/* Messages that are too many or come late, and barriers. */
#include <math.h>

#include "pprof/advice/findings.h"
#include "pprof/advice/traced.h"

#define SMALL_BYTES 1024
#define FEWEST_IN_A_FLOOD 1000
#define MOST_WORK_BETWEEN_CALLS_S 100e-6
#define USUAL_COST_OF_A_CALL_S 10e-6

static double size_of(const struct call_evidence *call)
{
    bool goes_both_ways = call->kind == CALL_EXCHANGE || call->kind == CALL_COLLECTIVE;
    return (double)call->bytes / call->calls.sum / (goes_both_ways ? 2 : 1);
}

static bool is_sending(const struct call_evidence *call)
{
    return call->kind == CALL_SEND || call->kind == CALL_EXCHANGE;
}

static bool is_flood(const struct evidence *evidence, const struct call_evidence *call)
{
    if (!call->knows_bytes || call->calls.max < FEWEST_IN_A_FLOOD)
        return false;
    /* An empty message is one, and a send to MPI_PROC_NULL is none. */
    bool sends_empty_messages =
        is_sending(call) && (double)highest_of(evidence, &call->calls)->messages >= call->calls.max;
    return (call->bytes || sends_empty_messages) && size_of(call) <= SMALL_BYTES &&
           evidence->outside_mpi_s.max / call->calls.max <= MOST_WORK_BETWEEN_CALLS_S;
}

static void add_flood(struct advice *advice, struct call_evidence *call, double cost_s)
{
    if (cost_s < 2 * advice->least_counted_s)
        return;
    const struct evidence *evidence = &advice->evidence;
    bool is_collective = call->kind >= CALL_BARRIER;
    LIST_APPEND(
        advice->findings,
        (struct finding){
            .kind = FINDING_SMALL_MESSAGES,
            .name = name_text(advice, call->name),
            .place = call_place(advice, call),
            .cost_s = cost_s,
            .evidence = PHRASE(
                advice, "Rank %u calls %s %s times, with %s on average: once every %s.",
                highest_of(evidence, &call->calls)->rank, call_text(advice, call),
                readable_count((uint64_t)call->calls.max).text, readable_bytes(size_of(call)).text,
                readable_seconds(evidence->run_s / call->calls.max).text),
            .advice = is_collective ? "Pass several values in one call, or call it less often."
                                    : "Pack the data for each peer into fewer, larger messages.",
            .command = command_for(advice, is_sending(call) ? "comm --by size" : "mpi --sites")});
    claim_waits(advice, call, cost_s);
}

/* The most that a rank's messages can have waited for work, large transfers and other calls. */
static double other_causes_s(const struct evidence *evidence, const struct rank_evidence *rank)
{
    double sum =
        evidence->outside_mpi_s.sum + (double)rank->point_to_point_bytes / SLOW_BYTES_PER_S;
    for (size_t i = 0; i < evidence->calls.count; i++) {
        const struct call_evidence *call = evidence_call(evidence, i);
        if (!is_point_to_point(call->kind) && !call->ends_mpi)
            sum += call->time_s.max;
    }
    return sum;
}

/* On a slow network or on shared cores, a message costs more than is usual. */
static double cost_of_sending(const struct evidence *evidence, const struct call_evidence *call)
{
    const struct rank_evidence *sender = highest_of(evidence, &call->calls);
    double usual_s = USUAL_COST_OF_A_CALL_S * (double)sender->point_to_point_calls;
    return fmax(fmin(sender->point_to_point_s, usual_s),
                sender->point_to_point_s - other_causes_s(evidence, sender));
}

void check_small_messages(struct advice *advice)
{
    const struct evidence *evidence = &advice->evidence;
    struct call_evidence *busiest = NULL;
    for (size_t i = 0; i < evidence->calls.count; i++) {
        struct call_evidence *call = evidence_call(evidence, i);
        if (!is_flood(evidence, call))
            continue;
        /* What even the fastest rank spends in a collective is not waiting. */
        if (call->kind > CALL_BARRIER)
            add_flood(advice, call, call->time_s.min);
        else if (call->kind == CALL_ONE_SIDED)
            add_flood(advice, call, call->time_s.max);
        else if (is_sending(call) && (!busiest || call->calls.max > busiest->calls.max))
            busiest = call;
    }
    if (busiest)
        add_flood(advice, busiest, cost_of_sending(evidence, busiest));
}

void check_barriers(struct advice *advice)
{
    const struct evidence *evidence = &advice->evidence;
    for (size_t i = 0; i < evidence->calls.count; i++) {
        struct call_evidence *call = evidence_call(evidence, i);
        /* A rank that is always last would be just as late without it. */
        double claimed_s = (mean_of(evidence, &call->waited_s) - call->unexplained_s) *
                           (double)evidence->ranks.count / (double)call->time_s.count;
        double cost_s = fmin(call->time_s.min, call->time_s.mean - claimed_s);
        double least_s =
            call->calls.min >= FEWEST_IN_A_FLOOD ? advice->least_counted_s : advice->least_s;
        if (call->kind != CALL_BARRIER || call->calls.max < 2 || cost_s < 2 * least_s)
            continue;
        LIST_APPEND(
            advice->findings,
            (struct finding){
                .kind = FINDING_NEEDLESS_BARRIER,
                .name = name_text(advice, call->name),
                .place = call_place(advice, call),
                .cost_s = cost_s,
                .evidence =
                    PHRASE(advice, "Every rank spends at least %s in %s calls of %s.",
                           readable_seconds(call->time_s.min).text,
                           readable_count((uint64_t)call->calls.min).text, call_text(advice, call)),
                .advice = "Remove it, unless it orders files or shared memory: messages and "
                          "collectives already order the data that they carry.",
                .command = command_for(advice, "mpi --sites")});
        claim_waits(advice, call, cost_s);
    }
}

static const char *culprit_of(struct advice *advice, const struct call_evidence *call)
{
    const struct map *blame = &advice->evidence.blame;
    const char *culprit = "";
    double longest_s = 0;
    for (size_t i = 0; i < blame->count; i++) {
        const struct blame *key = map_key(blame, i);
        double time_s = *(const double *)map_value(blame, i);
        if (evidence_call(&advice->evidence, key->call) == call && time_s > longest_s) {
            longest_s = time_s;
            culprit = PHRASE(advice, ", most of all for rank %u", key->rank);
        }
    }
    return culprit;
}

static void add_late_partner(struct advice *advice, struct call_evidence *call, double cost_s,
                             bool sender_is_late, const char *reason)
{
    LIST_APPEND(
        advice->findings,
        (struct finding){
            .kind = sender_is_late ? FINDING_LATE_SENDER : FINDING_LATE_RECEIVER,
            .name = name_text(advice, call->name),
            .place = call_place(advice, call),
            .cost_s = cost_s,
            .evidence = PHRASE(advice, "A rank %s %s in %s for %s that has not begun%s.%s%s",
                               advice->evidence.has_traced_waits ? "waits" : "seems to wait",
                               readable_seconds(call->waited_s.max).text, call_text(advice, call),
                               sender_is_late ? "a send" : "a receive", culprit_of(advice, call),
                               reason ? " " : "", reason ? reason : ""),
            .advice = sender_is_late
                          ? "Send as soon as the data are ready, or post an MPI_Irecv and do other "
                            "work before waiting for it."
                          : "Post the receive earlier with MPI_Irecv, or send with MPI_Isend and "
                            "go on working.",
            .command = trace_command_for(advice, "waits")});
    claim_waits(advice, call, cost_s);
}

/* The rank that waited is late in turn, so the others' later waits belong to it too. */
static double cost_of_waits(const struct advice *advice, const struct call_evidence *call)
{
    double mean_s = mean_of(&advice->evidence, &call->waited_s);
    return mean_s > 0
               ? fmin(call->unexplained_s / mean_s * call->waited_s.max, unexplained_s(advice))
               : 0;
}

void add_late_sender(struct advice *advice, struct call_evidence *call, double cost_s,
                     const char *reason)
{
    /* Sending sooner saves no more than the late ranks' work: at most twice its excess. */
    add_late_partner(advice, call, fmax(cost_s, fmin(2 * cost_s, cost_of_waits(advice, call))),
                     true, reason);
}

static struct call_evidence *longest_pairwise_wait(const struct evidence *evidence)
{
    struct call_evidence *longest = NULL;
    for (size_t i = 0; i < evidence->calls.count; i++) {
        struct call_evidence *call = evidence_call(evidence, i);
        if (call->kind < CALL_BARRIER &&
            call->unexplained_s > (longest ? longest->unexplained_s : 0))
            longest = call;
    }
    return longest;
}

static const char *reason_for_lateness(struct advice *advice)
{
    double excess_s;
    uint32_t name = most_critical_timer(&advice->evidence, &excess_s);
    return name == NO_INDEX
               ? NULL
               : PHRASE(advice, "The late rank is mostly busy with %s.", timer_text(advice, name));
}

void check_late_partners(struct advice *advice)
{
    const struct evidence *evidence = &advice->evidence;
    const char *reason = NULL;
    for (struct call_evidence *call; (call = longest_pairwise_wait(evidence));) {
        double cost_s = cost_of_waits(advice, call);
        if (cost_s < least_wait_s(advice))
            return;
        bool sender_is_late =
            evidence->has_traced_waits
                ? call->pattern_s[PATTERN_LATE_SENDER] >= call->pattern_s[PATTERN_LATE_RECEIVER]
                : call->kind != CALL_SEND;
        reason = reason ? reason : reason_for_lateness(advice);
        add_late_partner(advice, call, cost_s, sender_is_late, reason);
    }
}
