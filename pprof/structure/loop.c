/* Chooses the iteration among a thread's periods, and the call that ends it. */
#include "pprof/structure/loop.h"

#include <stdlib.h>

#include "pprof/structure/periods.h"

/* The rule is learnt from this many steps, and then applied to all. */
#define LONGEST_EXCERPT 400000
/* Periods whose counts are within this factor are views of one loop. */
#define SAME_LEVEL 1.8
#define MAIN_SHARE 0.6
/* A loop that covers less of the time leaves room for one in another alphabet. */
#define CONVINCING_SHARE 0.3
#define OPENING_TOLERANCE 0.15

struct search {
    struct periods periods;
    enum alphabet alphabet;
    bool has_start, has_end; /* the excerpt reaches the window's */
    double scale;            /* from the excerpt to the whole */
    trace_time last_exit;
};

/* A long trace is learnt from its second third on, which is past any start-up. */
static void read_excerpt(struct search *search, const struct vocabulary *vocabulary)
{
    struct periods *periods = &search->periods;
    for (trace_time from = vocabulary->from;;) {
        struct step_reader reader = step_reader_open(vocabulary, search->alphabet, from);
        struct step step;
        periods->steps.count = 0;
        while (periods->steps.count < LONGEST_EXCERPT && step_reader_next(&reader, &step))
            LIST_APPEND(periods->steps, step);
        search->last_exit = reader.last_exit;
        step_reader_close(&reader);
        search->has_start = from == vocabulary->from;
        search->has_end = periods->steps.count < LONGEST_EXCERPT;
        trace_time third = vocabulary->from + (vocabulary->to - vocabulary->from) / 3;
        if (search->has_end || !search->has_start || third == from || step.time > 2 * third - from)
            break;
        from = third;
    }
    const struct step *steps = periods->steps.items;
    trace_time length =
        periods->steps.count ? steps[periods->steps.count - 1].time - steps->time : 0;
    search->scale = (search->has_start && search->has_end) || length == 0
                        ? 1
                        : (double)(vocabulary->to - vocabulary->from) / (double)length;
}

static double weight_of(const struct repetition *period)
{
    return period->covered_ns * (period->count + 1 < CONVINCING_ITERATIONS ? 0.3 : 1);
}

static bool has_outer(const struct periods *periods, const struct repetition *inner)
{
    for (size_t i = 0; inner->is_inner && i < periods->found.count; i++) {
        const struct repetition *outer = &periods->found.items[i];
        bool is_coarser = 1.5 * (double)outer->count <= (double)inner->count;
        bool may_be_rare = inner->work_share < 0.15 || inner->count < 30 * outer->count;
        if (is_coarser && outer->covered_ns >= MAIN_SHARE * inner->covered_ns &&
            (outer->count + 1 >= CONVINCING_ITERATIONS || may_be_rare))
            return true;
    }
    return false;
}

/* An extra call now and then cuts a piece off an iteration, and a missing one joins two. */
static double whole_iterations(const struct repetition *period)
{
    return (double)period->count - 2 * (double)period->short_count;
}

static const struct repetition *best_of_level(const struct periods *periods, const bool *is_allowed,
                                              double count)
{
    const struct repetition *best = NULL;
    for (size_t i = 0; i < periods->found.count; i++) {
        const struct repetition *period = &periods->found.items[i];
        if (is_allowed[i] && (double)period->count <= count &&
            (double)period->count * SAME_LEVEL > count &&
            (!best || whole_iterations(period) > whole_iterations(best)))
            best = period;
    }
    return best;
}

/* Of the allowed periods with fewer iterations than `limit`, the shortest. */
static const struct repetition *finest(const struct periods *periods, const bool *is_allowed,
                                       double limit)
{
    double most = 0;
    for (size_t i = 0; i < periods->found.count; i++)
        if (is_allowed[i] && (double)periods->found.items[i].count < limit)
            most = fmax(most, (double)periods->found.items[i].count);
    return best_of_level(periods, is_allowed, most);
}

/* The shortest period that fills the time and is no inner loop. */
static const struct repetition *usual_choice(const struct periods *periods)
{
    bool *is_allowed = allocate(periods->found.count, sizeof *is_allowed);
    double heaviest = 0;
    for (size_t i = 0; i < periods->found.count; i++)
        if ((is_allowed[i] = !has_outer(periods, &periods->found.items[i])))
            heaviest = fmax(heaviest, weight_of(&periods->found.items[i]));
    for (size_t i = 0; i < periods->found.count; i++)
        is_allowed[i] &= weight_of(&periods->found.items[i]) >= MAIN_SHARE * heaviest;
    const struct repetition *choice = finest(periods, is_allowed, INFINITY);
    free(is_allowed);
    return choice;
}

static bool is_same_level(const struct repetition *first, const struct repetition *second)
{
    return fabs(log((double)first->count / (double)second->count)) < log(SAME_LEVEL);
}

/* Lists the periods around the usual one, and returns the one to take. */
static struct repetition choose_level(struct loop *loop, const struct search *search,
                                      const struct repetition *usual, double wanted_ns)
{
    const struct periods *periods = &search->periods;
    bool *is_allowed = allocate(periods->found.count, sizeof *is_allowed);
    for (size_t i = 0; i < periods->found.count; i++) {
        const struct repetition *period = &periods->found.items[i];
        double typical_ns = period->median_ns * (double)period->count;
        is_allowed[i] =
            period == usual || (!is_same_level(period, usual) && !period->is_uneven &&
                                3 * period->short_count < period->count &&
                                period->covered_ns >= MAIN_SHARE * usual->covered_ns &&
                                typical_ns >= 0.1 * usual->median_ns * (double)usual->count &&
                                fabs(log(period->median_ns / usual->median_ns)) > log(1.5));
    }
    const struct repetition *choice = usual;
    bool has_usual = false;
    for (const struct repetition *level = finest(periods, is_allowed, INFINITY); level;
         level = finest(periods, is_allowed, (double)level->count / SAME_LEVEL)) {
        has_usual |= level == usual;
        if (loop->level_count + !has_usual >= MOST_LEVELS)
            continue;
        loop->levels[loop->level_count++] =
            (struct loop_level){level->median_ns, (uint64_t)((double)level->count * search->scale),
                                periods->vocabulary->symbols.items[level->rule.symbol].node, false};
        if (wanted_ns > 0 &&
            fabs(log(level->median_ns / wanted_ns)) < fabs(log(choice->median_ns / wanted_ns)))
            choice = level;
    }
    for (size_t i = 0; i < loop->level_count; i++)
        loop->levels[i].is_chosen = loop->levels[i].period_ns == choice->median_ns;
    free(is_allowed);
    return *choice;
}

enum membership {
    FOREIGN,
    OCCASIONAL,
    CORE, /* of a plain iteration, and of nearly all */
};

/* An enum membership for each symbol. Queries are core only where there is nothing else. */
static uint8_t *members_of(const struct periods *periods, const struct repetition *period)
{
    const struct symbol *symbols = periods->vocabulary->symbols.items;
    const struct step *steps = periods->steps.items;
    uint8_t *members = allocate(periods->vocabulary->symbols.count, 1);
    for (uint64_t i = period->first.index; i <= period->last.index; i++)
        members[steps[i].symbol] = OCCASIONAL;
    bool has_core = false;
    for (int queries = 0; queries <= 1 && !has_core; queries++) {
        for (uint64_t i = period->plain_start + 1; i <= period->plain_end; i++) {
            uint32_t symbol = steps[i].symbol;
            if ((queries || symbols[symbol].role != NODE_QUERY) &&
                (double)periods->calls[symbol] >= 0.9 * (double)period->count)
                members[symbol] = CORE, has_core = true;
        }
    }
    return members;
}

/* Where the program leaves the loop, the period's last call shows. Without that, it is the one
 * that was first called last. An iteration of timers starts with its first instead. */
static uint32_t bounding_symbol(const struct search *search, const struct repetition *period)
{
    const struct periods *periods = &search->periods;
    uint8_t *members = members_of(periods, period);
    uint32_t found = NO_INDEX;
    bool of_timers = search->alphabet == ALPHABET_TIMERS;
    if (of_timers || !search->has_end || !periods->vocabulary->sees_end) {
        for (uint32_t i = 0; i < periods->vocabulary->symbols.count; i++)
            found = members[i] == CORE && !(of_timers && found != NO_INDEX) ? i : found;
    } else {
        uint64_t length = period->plain_end - period->plain_start;
        uint64_t start = period->last.index - (length < period->last.index ? length : 0);
        for (uint64_t i = start; i < periods->steps.count; i++) {
            uint32_t symbol = periods->steps.items[i].symbol;
            if (i > period->last.index && members[symbol] == FOREIGN)
                break;
            found = members[symbol] == CORE ? symbol : found;
        }
    }
    free(members);
    return found == NO_INDEX ? period->rule.symbol : found;
}

static bool has_count_of(const struct repetition *period, const struct repetition *model)
{
    return fabs((double)period->count - (double)model->count) <= 1 + 0.03 * (double)model->count;
}

/* The rhythm's last call is the one after which the loop's calls run out. */
static void turn_to_end(const struct search *search, struct repetition *period)
{
    const struct periods *periods = &search->periods;
    if (period->rule.manner != CUT_BY_RHYTHM || !search->has_end || period->trims_end ||
        !periods->vocabulary->sees_end)
        return;
    size_t left = 0;
    for (uint64_t i = period->last.index + 1; i < periods->steps.count; i++)
        left += periods->steps.items[i].symbol == period->rule.symbol;
    struct cut_rule rule = period->rule;
    rule.rhythm = rhythm_turned(&rule.rhythm, left, periods->pool);
    struct repetition turned;
    if (period_measure(periods, &rule, &turned) && has_count_of(&turned, period))
        *period = turned;
}

/* A rule on this symbol, or with NO_INDEX on any, that finds them too; the simplest is the safest.
 */
static const struct repetition *same_iterations(const struct periods *periods,
                                                const struct repetition *period, uint32_t symbol)
{
    const struct repetition *best = NULL;
    for (size_t i = 0; i < periods->found.count; i++) {
        const struct repetition *other = &periods->found.items[i];
        if ((symbol == NO_INDEX || other->rule.symbol == symbol) && has_count_of(other, period) &&
            (!best || other->rule.manner < best->rule.manner))
            best = other;
    }
    return best;
}

/* The same iterations, cut at the call that bounds them. */
static struct repetition cut_at_bound(struct search *search, struct repetition period)
{
    struct periods *periods = &search->periods;
    uint32_t symbol = bounding_symbol(search, &period);
    periods_try_symbol(periods, symbol);
    const struct repetition *own = same_iterations(periods, &period, symbol);
    const struct repetition *gate = same_iterations(periods, &period, NO_INDEX);
    struct repetition best = own ? *own : period, gated;
    if (!own && gate && gate->rule.manner == CUT_EACH && search->alphabet != ALPHABET_TIMERS) {
        struct cut_rule rule = {
            .symbol = symbol, .manner = CUT_BEFORE_GATE, .gate = gate->rule.symbol};
        if (period_measure(periods, &rule, &gated) && has_count_of(&gated, &period))
            best = gated;
    }
    turn_to_end(search, &best);
    return best;
}

static bool is_like(trace_time length, const struct repetition *period)
{
    return fabs((double)length - period->median_ns) <= OPENING_TOLERANCE * period->median_ns;
}

/* The first iteration follows no call of the loop, and the last of a timer's has no successor.
 * Each counts if it is as long as the others. */
static void add_outer_cuts(struct loop *loop, const struct search *search,
                           const struct repetition *period)
{
    const struct step *steps = search->periods.steps.items;
    uint64_t length = period->plain_end - period->plain_start;
    loop->opening = loop->closing = -1;
    if (search->alphabet == ALPHABET_TIMERS) {
        if (search->has_end && is_like(search->last_exit - period->last.step.time, period))
            loop->closing = search->last_exit;
    } else if (search->has_start && period->first.index >= length) {
        struct step before = steps[period->first.index - length];
        if (before.stretch == period->first.step.stretch &&
            is_like(period->first.step.time - before.time, period))
            loop->opening = before.time;
    }
}

static void adopt(struct loop *loop, struct search *search, const struct repetition *usual,
                  double wanted_ns)
{
    loop->level_count = 0;
    loop->covered_ns = weight_of(usual) * search->scale;
    struct repetition period = cut_at_bound(search, choose_level(loop, search, usual, wanted_ns));
    loop->source = search->alphabet == ALPHABET_TIMERS ? LOOP_OF_TIMERS : LOOP_OF_CALLS;
    loop->alphabet = search->alphabet;
    loop->rule = period.rule;
    loop->node = loop->vocabulary.symbols.items[period.rule.symbol].node;
    loop->calls = period.plain_end - period.plain_start;
    loop->from = search->has_start ? period.first.step.time : loop->vocabulary.from;
    loop->to = search->has_end ? period.last.step.time : loop->vocabulary.to;
    add_outer_cuts(loop, search, &period);
}

static bool is_worth_trying(const struct loop *loop, enum alphabet alphabet)
{
    const struct vocabulary *vocabulary = &loop->vocabulary;
    /* A single rank sends no messages, so most steps may have only queries. */
    if (vocabulary->trace->run->size == 1 && alphabet <= ALPHABET_ALL_MPI)
        return alphabet == ALPHABET_ALL_MPI;
    return vocabulary->calls[alphabet] >= FEWEST_ITERATIONS &&
           (alphabet != ALPHABET_ALL_MPI ||
            vocabulary->calls[alphabet] > vocabulary->calls[ALPHABET_COMMUNICATION]);
}

/* Polls one by one are a loop of their own, which must not outweigh the program's. */
static bool is_better(const struct loop *loop, const struct search *search,
                      const struct repetition *period)
{
    return loop->source == LOOP_NONE ||
           (weight_of(period) * search->scale > 2 * loop->covered_ns &&
            (search->alphabet != ALPHABET_POLLS || period->median_ns > 20000));
}

void loop_find_in_calls(struct loop *loop, const struct trace *trace, size_t thread,
                        trace_time from, trace_time to, double wanted_ns, uint32_t pacer)
{
    const struct trace_thread *owner = &trace->threads.items[thread];
    *loop = (struct loop){.thread = thread, .node = NO_INDEX};
    from = from > owner->start ? from : owner->start;
    to = to < owner->end ? to : owner->end;
    vocabulary_learn(&loop->vocabulary, trace, thread, from, to, pacer);
    for (enum alphabet alphabet = 0; alphabet < ALPHABET_COUNT; alphabet++) {
        if (!is_worth_trying(loop, alphabet) ||
            (loop->source != LOOP_NONE &&
             loop->covered_ns >= CONVINCING_SHARE * (double)loop->vocabulary.working_ns))
            continue;
        struct search search = {.periods = {.vocabulary = &loop->vocabulary, .pool = &loop->pool},
                                .alphabet = alphabet};
        read_excerpt(&search, &loop->vocabulary);
        periods_find(&search.periods);
        const struct repetition *usual = usual_choice(&search.periods);
        if (usual && is_better(loop, &search, usual))
            adopt(loop, &search, usual, wanted_ns);
        periods_free(&search.periods);
    }
}

void loop_free(struct loop *loop)
{
    vocabulary_free(&loop->vocabulary);
    free(loop->given_cuts.items);
    pool_free(&loop->pool);
}
