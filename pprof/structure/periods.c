#include "pprof/structure/periods.h"

#include <stdlib.h>

#include "lib/base/hash.h"
#include "pprof/util/order.h"
#include "pprof/util/statistics.h"

#define MOST_SYMBOLS_TRIED 32
#define TRIED_WITH_ONE_COUNT 2
#define RARE 2 /* iterations with the same calls */
/* A loop is an inner one if other calls come at fixed steps after this share of its iterations, or
 * if what they bring takes the rest of the time. */
#define INTERRUPTED_SHARE 0.3
#define LEAST_WORK_SHARE 0.45
/* Or if both the rest of the time and the rest of the calls are nearly as much. */
#define LEAST_SHARE_OF_BOTH 0.65
#define LONGEST_PATTERN 16
/* Calls are bunched if gaps that are this many times shorter hold less than this share of time. */
#define BUNCHED 50
#define BUNCHED_SHARE 0.05
#define SURE_RHYTHM 16 /* periods */

/* What lies between two cuts. Those with the same set of symbols are of one sort. */
struct interval {
    double ns;
    uint32_t sort;
};

struct sort {
    size_t count;
    double median_ns;
};

struct cutting {
    struct cutter cutter;
    struct interval *intervals; /* each follows the cut with its number */
    size_t first, end;          /* of those in the loop */
    struct map sorts;
};

static struct sort *sort_of(const struct cutting *cutting, size_t interval)
{
    return map_value(&cutting->sorts, cutting->intervals[interval].sort);
}

static void cut(struct cutting *cutting, const struct periods *periods, const struct cut_rule *rule)
{
    *cutting = (struct cutting){.cutter.rule = rule, .sorts.value_size = sizeof(struct sort)};
    for (size_t i = 0; i < periods->steps.count; i++)
        cutter_feed(&cutting->cutter, periods->steps.items[i]);
    cutter_finish(&cutting->cutter);
    const struct cut *cuts = cutting->cutter.cuts.items;
    cutting->end = cutting->cutter.cuts.count ? cutting->cutter.cuts.count - 1 : 0;
    cutting->intervals = allocate(cutting->end, sizeof *cutting->intervals);
    size_t *seen_in = allocate(periods->vocabulary->symbols.count, sizeof *seen_in);
    for (size_t i = 0; i < cutting->end; i++) {
        uint64_t symbols = 0;
        for (uint64_t step = cuts[i].index + 1; step <= cuts[i + 1].index; step++) {
            uint32_t symbol = periods->steps.items[step].symbol;
            symbols += seen_in[symbol] == i + 1 ? 0 : hash_mix(hash_mix(1, symbol), 1);
            seen_in[symbol] = i + 1;
        }
        cutting->intervals[i] =
            (struct interval){fmax(cuts[i + 1].step.pace - cuts[i].step.pace, 0),
                              map_index(&cutting->sorts, &symbols, sizeof symbols)};
        sort_of(cutting, i)->count++;
    }
    free(seen_in);
}

static void cutting_free(struct cutting *cutting)
{
    cutter_free(&cutting->cutter);
    free(cutting->intervals);
    map_clear(&cutting->sorts);
}

/* Release them with free(). */
static double *lengths_of(const struct cutting *cutting, size_t first, size_t end)
{
    double *lengths = allocate(end - first, sizeof *lengths);
    for (size_t i = first; i < end; i++)
        lengths[i - first] = cutting->intervals[i].ns;
    return lengths;
}

static double median_between(const struct cutting *cutting, size_t first, size_t end)
{
    double *lengths = lengths_of(cutting, first, end);
    double median = median_by_sorting(lengths, end - first);
    free(lengths);
    return median;
}

/* Start-up and shutdown may use the loop's call sites. Calls that the loop never makes, or a long
 * break, then set them apart. Returns how many intervals go at one end. */
static size_t count_foreign(const struct cutting *cutting, bool at_start)
{
    size_t count = cutting->end, reach = count / 50 > 3 ? count / 50 : 3, foreign = 0;
    size_t near = count < 4 * reach ? count : 4 * reach, rare = 0;
    double usual = median_between(cutting, at_start ? 0 : count - near, at_start ? near : count);
    for (size_t i = 0; i < count; i++)
        rare += sort_of(cutting, i)->count <= RARE;
    for (size_t i = 0; i < reach && i < count / 3; i++) {
        size_t at = at_start ? i : count - 1 - i;
        double ns = cutting->intervals[at].ns;
        bool is_rare = sort_of(cutting, at)->count == 1 && 2 * rare < count;
        bool is_odd = ns > 10 * usual || ns < usual / 10;
        if (is_rare || (is_odd && i == foreign))
            foreign = i + 1;
    }
    return foreign;
}

static int by_sort_and_length(const void *first, const void *second)
{
    const struct interval *a = first, *b = second;
    return a->sort != b->sort ? COMPARE(a->sort, b->sort) : COMPARE(a->ns, b->ns);
}

/* Counts them again, within the loop. Returns the most frequent, which is the plain one. */
static uint32_t weigh_sorts(struct cutting *cutting)
{
    size_t count = cutting->end - cutting->first, most = 0;
    struct interval *sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = cutting->intervals[cutting->first + i];
    qsort(sorted, count, sizeof *sorted, by_sort_and_length);
    uint32_t plain = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && sorted[end].sort == sorted[start].sort)
            end++;
        *(struct sort *)map_value(&cutting->sorts, sorted[start].sort) =
            (struct sort){end - start, sorted[(start + end - 1) / 2].ns};
        if (end - start > most)
            most = end - start, plain = sorted[start].sort;
    }
    free(sorted);
    return plain;
}

static bool is_interrupted_regularly(const struct cutting *cutting, uint32_t plain)
{
    const struct interval *intervals = cutting->intervals + cutting->first;
    size_t count = cutting->end - cutting->first, others = 0;
    for (size_t i = 0; i < count; i++)
        others += intervals[i].sort != plain;
    if ((double)others < INTERRUPTED_SHARE * (double)count)
        return false;
    size_t changes[LONGEST_PATTERN + 1] = {0};
    for (size_t lag = 1; lag <= LONGEST_PATTERN && 3 * lag <= count; lag++) {
        for (size_t i = lag; i < count; i++)
            changes[lag] += (intervals[i].sort == plain) != (intervals[i - lag].sort == plain);
        if (4 * changes[lag] < changes[1] && 2 * changes[1] > others)
            return true;
    }
    return false;
}

static uint64_t steps_in(const struct cutting *cutting, size_t interval)
{
    const struct cut *cuts = cutting->cutter.cuts.items;
    return cuts[interval + 1].index - cuts[interval].index;
}

/* The number of steps that most intervals have, or 0. */
static uint64_t steps_of_majority(const struct cutting *cutting)
{
    uint64_t leader = 0;
    size_t lead = 0, votes = 0;
    for (size_t i = cutting->first; i < cutting->end; i++) {
        leader = lead ? leader : steps_in(cutting, i);
        lead = steps_in(cutting, i) == leader ? lead + 1 : lead - 1;
    }
    for (size_t i = cutting->first; i < cutting->end; i++)
        votes += steps_in(cutting, i) == leader;
    return 3 * votes >= 2 * (cutting->end - cutting->first) ? leader : 0;
}

/* Whether it and a neighbour both lack some steps. */
static bool is_split(const struct cutting *cutting, size_t interval, uint64_t usual_steps)
{
    return steps_in(cutting, interval) < usual_steps &&
           ((interval > cutting->first && steps_in(cutting, interval - 1) < usual_steps) ||
            (interval + 1 < cutting->end && steps_in(cutting, interval + 1) < usual_steps));
}

/* Medians stand in for the times throughout, so that a noisy machine changes nothing. */
static void assess(struct cutting *cutting, struct repetition *period)
{
    uint32_t plain = weigh_sorts(cutting);
    double plain_ns = ((struct sort *)map_value(&cutting->sorts, plain))->median_ns;
    double work = 0, extra = 0, longest[2] = {0}, nearest = INFINITY;
    uint64_t usual_steps = steps_of_majority(cutting);
    period->count = cutting->end - cutting->first;
    period->median_ns = median_between(cutting, cutting->first, cutting->end);
    for (size_t i = cutting->first; i < cutting->end; i++) {
        const struct sort *sort = sort_of(cutting, i);
        double ns = cutting->intervals[i].ns;
        double usual = sort->count <= RARE ? plain_ns : sort->median_ns;
        work += fmin(usual, plain_ns);
        extra += fmax(usual - plain_ns, 0);
        bool is_whole = period->rule.manner == CUT_AFTER_RUN && usual_steps &&
                        steps_in(cutting, i) >= usual_steps;
        period->short_count +=
            !is_whole && (ns < 0.6 * period->median_ns || is_split(cutting, i, usual_steps));
        if (cutting->intervals[i].sort == plain && fabs(ns - plain_ns) < nearest) {
            nearest = fabs(ns - plain_ns);
            period->plain_start = cutting->cutter.cuts.items[i].index;
            period->plain_end = cutting->cutter.cuts.items[i + 1].index;
        }
        ns = sort->count <= RARE ? fmin(ns, 3 * period->median_ns) : ns;
        period->covered_ns += ns;
        longest[1] = fmax(longest[1], fmin(longest[0], ns));
        longest[0] = fmax(longest[0], ns);
    }
    for (size_t i = 0; i < COUNT_OF(longest); i++)
        period->covered_ns -= fmax(longest[i] - 3 * period->median_ns, 0);
    period->work_share = work > 0 ? work / (work + extra) : 0;
    double step_share = (double)((period->plain_end - period->plain_start) * period->count) /
                        (double)(period->last.index - period->first.index);
    period->is_inner = period->work_share < LEAST_WORK_SHARE ||
                       fmax(period->work_share, step_share) < LEAST_SHARE_OF_BOTH ||
                       is_interrupted_regularly(cutting, plain);
}

/* Leaves the cutting to be freed. */
static bool measure(struct cutting *cutting, const struct periods *periods,
                    const struct cut_rule *rule, struct repetition *period)
{
    cut(cutting, periods, rule);
    size_t at_start = count_foreign(cutting, true), at_end = count_foreign(cutting, false);
    cutting->first = at_start;
    cutting->end -= at_end;
    /* The first iteration has no cut before it. */
    if (cutting->end - cutting->first + 1 < FEWEST_ITERATIONS)
        return false;
    *period = (struct repetition){.rule = *rule,
                                  .first = cutting->cutter.cuts.items[cutting->first],
                                  .last = cutting->cutter.cuts.items[cutting->end],
                                  .trims_end = at_end > 0};
    assess(cutting, period);
    return true;
}

bool period_measure(const struct periods *periods, const struct cut_rule *rule,
                    struct repetition *period)
{
    struct cutting cutting;
    bool is_valid = measure(&cutting, periods, rule, period);
    cutting_free(&cutting);
    return is_valid;
}

/* If the calls come in bunches, a typical gap between two of those; else 0. Sorts the gaps. */
static double gap_between_bunches(double *gaps, size_t count)
{
    double whole = 0, sum = 0;
    sort_ascending(gaps, count);
    for (size_t i = 0; i < count; i++)
        whole += gaps[i];
    size_t middle = 0, within = 0;
    while (middle + 1 < count && (sum += gaps[middle]) < whole / 2)
        middle++;
    for (sum = 0; gaps[within] < gaps[middle] / BUNCHED; within++)
        sum += gaps[within];
    bool are_bunched = 5 * within >= count && count - within >= CONVINCING_ITERATIONS &&
                       sum < BUNCHED_SHARE * whole;
    return are_bunched ? gaps[middle] : 0;
}

/* A period with the lengths of its iterations, and their rhythms. */
struct trial {
    struct repetition period;
    double *gaps;
    struct rhythm rhythms[MOST_RHYTHMS];
    size_t rhythm_count;
};

static bool try_rule(struct periods *periods, struct cut_rule rule, struct trial *trial)
{
    struct cutting cutting;
    bool is_valid = measure(&cutting, periods, &rule, &trial->period);
    trial->gaps = is_valid ? lengths_of(&cutting, cutting.first, cutting.end) : NULL;
    cutting_free(&cutting);
    if (!is_valid)
        return false;
    trial->rhythm_count =
        rhythms_find(trial->gaps, trial->period.count, trial->rhythms, periods->pool);
    for (size_t i = 0; i < trial->rhythm_count; i++)
        trial->period.is_uneven |= rhythm_is_uneven(&trial->rhythms[i]);
    trial->period.is_inner |= trial->period.is_uneven;
    LIST_APPEND(periods->found, trial->period);
    return true;
}

/* Keeps nothing if many of the iterations would be mere pieces. */
static bool try_pause(struct periods *periods, uint32_t symbol, double pause_ns)
{
    struct cut_rule rule = {
        .symbol = symbol, .manner = CUT_BEFORE_PAUSE, .gate = NO_INDEX, .pause_ns = pause_ns};
    struct repetition period;
    bool is_kept = period_measure(periods, &rule, &period) && 3 * period.short_count < period.count;
    if (is_kept)
        LIST_APPEND(periods->found, period);
    return is_kept;
}

/* The symbols from one call of this to the next, where the two are nearest. */
static bool *symbols_of_run(const struct periods *periods, const struct repetition *inner)
{
    const struct step *steps = periods->steps.items;
    uint64_t start = inner->plain_start, length = inner->plain_end - start;
    /* Where runs have two calls, the plain interval may as well be the one between the runs. */
    for (uint64_t next = inner->plain_end + 1;
         next < periods->steps.count && next < inner->plain_end + length; next++)
        if (steps[next].symbol == inner->rule.symbol)
            start = inner->plain_end, length = next - start;
    bool *is_of_run = pool_allocate(periods->pool, periods->vocabulary->symbols.count, 1);
    for (uint64_t i = start; i <= start + length; i++)
        is_of_run[steps[i].symbol] = true;
    return is_of_run;
}

/* Other calls end an inner loop more surely than its times do. Returns the number of its runs, or 0
 * if those are no iterations. */
static size_t try_runs(struct periods *periods, const struct repetition *inner)
{
    struct cut_rule rule = {.symbol = inner->rule.symbol,
                            .manner = CUT_AFTER_RUN,
                            .gate = NO_INDEX,
                            .is_of_run = symbols_of_run(periods, inner)};
    struct trial runs;
    size_t place = periods->found.count;
    bool is_kept = try_rule(periods, rule, &runs) && !runs.period.is_inner &&
                   runs.period.count >= CONVINCING_ITERATIONS &&
                   3 * runs.period.count <= 2 * inner->count;
    free(runs.gaps);
    periods->found.count = place + is_kept;
    return is_kept ? runs.period.count : 0;
}

void periods_try_symbol(struct periods *periods, uint32_t symbol)
{
    struct cut_rule rule = {.symbol = symbol, .gate = NO_INDEX};
    struct trial each, other;
    size_t place = periods->found.count;
    bool is_new = !periods->is_tried[symbol];
    periods->is_tried[symbol] = true;
    if (!is_new || !try_rule(periods, rule, &each))
        return;
    size_t runs = each.period.is_inner ? try_runs(periods, &each.period) : 0;
    /* Times can add a level only within a run, which must then be long in calls and in time. */
    if (runs &&
        (2 * each.period.count < 7 * runs || each.period.work_share < LEAST_SHARE_OF_BOTH)) {
        free(each.gaps);
        return;
    }
    bool has_outer = false;
    rule.manner = CUT_BY_RHYTHM;
    for (size_t i = 0; each.period.is_inner && !has_outer && i < each.rhythm_count; i++) {
        const struct rhythm *rhythm = &each.rhythms[i];
        rule.rhythm = rhythm_turned(rhythm, rhythm_longest_gap(rhythm), periods->pool);
        has_outer = try_rule(periods, rule, &other) && !other.period.is_inner;
        free(other.gaps);
    }
    /* Any disturbance passes for a pause, so a rhythm that is seen often enough is the safer. */
    double gap_ns = gap_between_bunches(each.gaps, each.period.count);
    if (gap_ns > 0 && !(has_outer && other.period.count >= SURE_RHYTHM) &&
        (try_pause(periods, symbol, gap_ns / BUNCHED) || try_pause(periods, symbol, gap_ns / 4)))
        periods->found.items[place].is_inner = periods->found.items[place].is_uneven = true;
    free(each.gaps);
}

struct symbol_use {
    uint32_t symbol;
    uint64_t calls;
    trace_time first, last;
};

/* Those that span much of the time come first, and of these the frequent ones. */
static int most_promising_first(const void *first, const void *second)
{
    const struct symbol_use *a = first, *b = second;
    double promise_a = (double)(a->last - a->first) * log2((double)a->calls + 1);
    double promise_b = (double)(b->last - b->first) * log2((double)b->calls + 1);
    return promise_a != promise_b ? COMPARE(promise_b, promise_a) : COMPARE(a->symbol, b->symbol);
}

void periods_find(struct periods *periods)
{
    size_t count = periods->vocabulary->symbols.count, tried = 0;
    periods->calls = allocate(count, sizeof *periods->calls);
    periods->is_tried = allocate(count, sizeof *periods->is_tried);
    struct symbol_use *uses = allocate(count, sizeof *uses);
    for (size_t i = 0; i < periods->steps.count; i++) {
        struct step step = periods->steps.items[i];
        struct symbol_use *use = &uses[step.symbol];
        *use = (struct symbol_use){step.symbol, ++periods->calls[step.symbol],
                                   use->calls ? use->first : step.time, step.time};
    }
    qsort(uses, count, sizeof *uses, most_promising_first);
    struct map counts = {.value_size = sizeof(size_t)};
    for (size_t i = 0; i < count && tried < MOST_SYMBOLS_TRIED; i++) {
        size_t *alike = map_get(&counts, &uses[i].calls, sizeof uses[i].calls);
        if (uses[i].calls >= FEWEST_ITERATIONS && (*alike)++ < TRIED_WITH_ONE_COUNT) {
            periods_try_symbol(periods, uses[i].symbol);
            tried++;
        }
    }
    map_clear(&counts);
    free(uses);
}

void periods_free(struct periods *periods)
{
    free(periods->steps.items);
    free(periods->found.items);
    free(periods->calls);
    free(periods->is_tried);
}
