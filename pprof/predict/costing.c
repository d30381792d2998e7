#include "pprof/predict/costing.h"

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static bool is_open(struct cause cause)
{
    return cause.state >= CAUSE_PARTLY_KNOWN;
}

static bool is_met(struct costing *costing, const struct visit *visit, struct need *need)
{
    struct traffic_state *traffic = &costing->traffic;
    if (need->kind == NEED_BEGINNING)
        traffic_claim(traffic, visit, need);
    if (need->kind == NEED_UNKNOWN)
        return true;
    return !is_open(cause_of(traffic, visit, need, traffic->network)) &&
           !(costing->keeps_stalls &&
             is_open(cause_of(traffic, visit, need, &costing->fit->network)));
}

static double collective_cost(const struct costing *costing, const struct need *need,
                              const struct cause *cause)
{
    const struct traffic_state *traffic = &costing->traffic;
    uint32_t party = meeting_party(traffic_meeting(traffic, need));
    double cost = network_collective(traffic->network, need->family, party, cause->bytes);
    if (costing->is_described ||
        costing->machine->collectives[need->family].growth != GROWTH_UNSTATED)
        return cost;
    /* The formula supplies only the difference between the two networks. */
    cost -= network_collective(&costing->fit->network, need->family, party, cause->bytes);
    return larger(fit_transfer(costing->fit, traffic, need, cause).cost + cost, 0);
}

/* A member that only gives need not wait for anybody, but its data has to leave. */
static double time_to_give(const struct costing *costing, const struct need *need)
{
    const struct network *network = costing->traffic.network;
    uint32_t party = meeting_party(traffic_meeting(&costing->traffic, need));
    enum reach reach = network_party_reach(network, party);
    if (!costing->machine->links[reach].has_bandwidth ||
        network->preview->parties[party].size < 2 ||
        network->collectives[need->family].growth == GROWTH_NONE)
        return 0;
    return link_occupancy(&network->links[reach], need->bytes);
}

struct forecast {
    double ready; /* when the last of the others has come */
    double done;
    bool keeps_its_time;
};

static void add_need(struct costing *costing, const struct visit *visit, const struct need *need,
                     struct forecast *forecast)
{
    struct traffic_state *traffic = &costing->traffic;
    struct cause cause = cause_of(traffic, visit, need, traffic->network);
    struct letter *letter = need->kind <= NEED_ENVELOPE ? traffic_letter(traffic, need) : NULL;
    double done = 0;
    if (cause.state == CAUSE_MISSING) {
        if (need->kind == NEED_SEND)
            traffic_force(traffic, letter);
        forecast->keeps_its_time = true;
    } else if (cause.state == CAUSE_NONE) {
        forecast->keeps_its_time |= need->kind == NEED_ENVELOPE;
        if (!letter)
            done = need->begun.predicted +
                   (need->kind == NEED_MEETING ? time_to_give(costing, need) : 0);
    } else if (!letter) {
        done = cause.ready.predicted + collective_cost(costing, need, &cause);
    } else if (need->kind == NEED_ENVELOPE) {
        done = cause.ready.predicted +
               traffic->network->links[letter_reach(letter, traffic->network)].latency;
    } else {
        done = letter->arrival;
    }
    forecast->ready = larger(forecast->ready, cause.ready.predicted);
    forecast->done = larger(forecast->done, done);
}

/* When the fitted machine expects the measured call to end, and when all others had come. */
struct expectation {
    double exit, slack;
    trace_time ready;
};

static struct expectation expect(const struct costing *costing, const struct visit *visit,
                                 struct estimate own)
{
    const struct traffic_state *traffic = &costing->traffic;
    trace_time enter = visit->enter.measured;
    struct expectation expected = {(double)enter + own.cost, own.slack, enter};
    for (size_t i = 0; i < visit->needs.count; i++) {
        const struct need *need = &visit->needs.items[i];
        struct cause cause = cause_of(traffic, visit, need, &costing->fit->network);
        if (cause.state == CAUSE_NONE || cause.state == CAUSE_MISSING)
            continue;
        struct estimate transfer = fit_transfer(costing->fit, traffic, need, &cause);
        double exit = (double)cause.ready.measured + transfer.cost;
        if (exit > expected.exit)
            expected = (struct expectation){exit, transfer.slack, expected.ready};
        if (cause.ready.measured > expected.ready)
            expected.ready = cause.ready.measured;
    }
    return expected;
}

/* A stall that lasted until the other side came to MPI would do so again. Any other is put down to
 * the system, and keeps its length. */
static void add_stall(const struct costing *costing, const struct visit *visit, double expected,
                      bool is_final, struct outcome *outcome)
{
    struct instant attended = {0};
    for (size_t i = 0; i < visit->needs.count; i++) {
        struct cause attention = attention_to(&costing->traffic, visit, &visit->needs.items[i]);
        if (is_open(attention) && !is_final) {
            outcome->awaited = &visit->needs.items[i];
            return;
        }
        if ((double)attention.ready.measured > expected)
            attended = instant_later(attended, attention.ready);
    }
    outcome->stall = (double)visit->step->exit - larger((double)attended.measured, expected);
    outcome->exit = attended.measured ? larger(outcome->exit, attended.predicted + outcome->stall)
                                      : outcome->exit + outcome->stall;
}

struct outcome costing_try(struct costing *costing, struct visit *visit, size_t *settled,
                           bool is_final)
{
    for (; *settled < visit->needs.count; ++*settled)
        if (!is_met(costing, visit, &visit->needs.items[*settled]) && !is_final)
            return (struct outcome){.awaited = &visit->needs.items[*settled]};

    const struct step *step = visit->step;
    double enter = visit->enter.predicted;
    struct forecast forecast = {.ready = enter};
    for (size_t i = 0; i < visit->needs.count; i++)
        add_need(costing, visit, &visit->needs.items[i], &forecast);
    bool is_io = costing->traffic.preview->manners[visit->name].keeps_its_time;
    struct estimate own = {0};
    if (!costing->is_described || costing->keeps_stalls)
        own = fit_own_time(costing->fit, visit);
    double own_time = costing->machine->overhead.given ? costing->machine->overhead.value
                      : costing->is_described          ? 0
                                                       : own.cost;
    struct outcome outcome = {.exit = larger(forecast.done, enter + own_time)};
    if (forecast.keeps_its_time) {
        outcome.exit = larger(outcome.exit, enter + (double)(step->exit - step->enter));
    } else if (is_io) {
        outcome.exit = forecast.ready + (double)(step->exit - expect(costing, visit, own).ready);
    } else if (costing->keeps_stalls) {
        struct expectation expected = expect(costing, visit, own);
        if ((double)step->exit >= expected.exit + expected.slack)
            add_stall(costing, visit, expected.exit, is_final, &outcome);
    }
    outcome.exit =
        forecast.ready + costing->scales[visit->name] * larger(outcome.exit - forecast.ready, 0);
    return outcome;
}
