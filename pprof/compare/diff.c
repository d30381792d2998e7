/* Reads both sides, and tests each change against the noise of their repetitions. */
#include <math.h>
#include <stdlib.h>

#include "pprof/analysis/caveats.h"
#include "pprof/analysis/throttling.h"
#include "pprof/compare/comparison.h"
#include "pprof/compare/statistics.h"
#include "pprof/compare/visit.h"

struct run_reading {
    struct comparison *comparison;
    size_t side;
};

static double value_of(const struct comparison *comparison, const struct figures *figures,
                       size_t row)
{
    const char *statistic = comparison->query->comparison.statistic;
    size_t quantity = comparison->metric.quantity;
    if (!statistic || strcmp(statistic, "mean") == 0)
        return figures_mean(figures, row, quantity);
    struct figure figure = figures_get(figures, row, quantity);
    return strcmp(statistic, "max") == 0 ? figure.max : figure.sum;
}

static void add_run(struct comparison *comparison, size_t side, const struct figures *figures)
{
    struct side_facts *facts = &comparison->facts[side];
    uint32_t *numbers = rows_join(&comparison->rows, &figures->rows);
    comparison->changes.count = comparison->rows.map.count;
    LIST_RESERVE(comparison->changes, comparison->changes.count);
    for (size_t i = 0; i < figures->rows.map.count; i++) {
        struct change *change = &comparison->changes.items[numbers[i]];
        change->is_in[side] = true;
        spread_pad(&change->sides[side], facts->run_count);
        double value = value_of(comparison, figures, i);
        spread_add(&change->sides[side], value, facts->run_count);
        if (value > 0)
            spread_add(&change->logarithms[side], log(value), facts->run_count);
    }
    free(numbers);
    if (facts->run_count++ == 0 || figures->rank_count < facts->fewest_ranks)
        facts->fewest_ranks = figures->rank_count;
    if (figures->rank_count > facts->most_ranks)
        facts->most_ranks = figures->rank_count;
}

static bool read_run(struct study *study, void *state)
{
    const struct run_reading *reading = state;
    struct comparison *comparison = reading->comparison;
    struct side_facts *facts = &comparison->facts[reading->side];
    struct figures figures;
    figures_init(&figures);
    bool read = metric_read(&comparison->metric, &figures, study, "routine", &comparison->pool);
    if (read) {
        add_run(comparison, reading->side, &figures);
        throttling_join(&comparison->throttling, &study->throttling);
        if (!study_is_whole(study))
            facts->unfinished = study->run.folder;
        if (facts->run_count == 1 && comparison->metric.unit == UNIT_SECONDS)
            warn_about_timers(study);
    }
    figures_free(&figures);
    return read;
}

static bool read_side(struct comparison *comparison, size_t index)
{
    const struct side *side = &comparison->sides[index];
    struct query query = *comparison->query;
    if (side->ranks.ranges.count)
        query.ranks = side->ranks;
    for (size_t i = 0; i < side->folders.list.count; i++)
        if (!visit_run(side->folders.list.items[i], &query, comparison->messages, read_run,
                       &(struct run_reading){comparison, index}))
            return false;
    const struct side_facts *facts = &comparison->facts[index];
    if (facts->fewest_ranks != facts->most_ranks)
        messages_add(comparison->messages, SEVERITY_WARNING,
                     "the runs of %c have from %zu to %zu ranks, so they are hardly repetitions",
                     index ? 'B' : 'A', facts->fewest_ranks, facts->most_ranks);
    return true;
}

static double bulk_of(const struct change *change)
{
    return fabs(change->sides[0].sum) + fabs(change->sides[1].sum);
}

/* Noise grows with the value, which logarithms even out. */
static double p_value_of(const struct change *change)
{
    const struct spread *sides = change->sides;
    const struct spread *tested = sides[0].min > 0 && sides[1].min > 0 ? change->logarithms : sides;
    return t_test(&tested[0], &tested[1]);
}

/* Of many rows, some would pass the test by chance. So they share one chance of a false alarm, by
 * Bonferroni's rule: half of it equally, and half by their size, so that trifles hide nothing. */
static void test_changes(struct comparison *comparison)
{
    struct change *changes = comparison->changes.items;
    double bulk = 0, tested = 0;
    for (size_t i = FIRST_ROW; i < comparison->changes.count; i++) {
        bulk += bulk_of(&changes[i]);
        tested += bulk_of(&changes[i]) > 0;
    }
    for (size_t i = 0; i < comparison->changes.count; i++) {
        double share =
            i < FIRST_ROW || bulk == 0 ? 1 : (1 / tested + bulk_of(&changes[i]) / bulk) / 2;
        changes[i].p_value = fmin(p_value_of(&changes[i]) / share, 1);
    }
}

static void conclude(struct comparison *comparison, struct messages *failures)
{
    const struct side_facts *facts = comparison->facts;
    for (size_t i = 0; i < comparison->changes.count; i++)
        for (size_t side = 0; side < 2; side++)
            spread_pad(&comparison->changes.items[i].sides[side], facts[side].run_count);
    if (comparison_has_repeats(comparison))
        test_changes(comparison);
    if (facts[0].most_ranks != facts[1].most_ranks && !comparison->query->comparison.statistic)
        messages_add(comparison->messages, SEVERITY_NOTE,
                     "A has %zu rank%s and B has %zu, and values are means over ranks; "
                     "--statistic sum compares the whole jobs",
                     facts[0].most_ranks, plural(facts[0].most_ranks), facts[1].most_ranks);
    if (comparison->query->comparison.fail_above.given)
        comparison_judge(comparison, failures);
}

bool diff_report(const struct side sides[2], const struct query *query, struct sink *sink,
                 struct messages *messages, struct messages *failures)
{
    const struct comparison_query *asked = &query->comparison;
    if (!asked->fail_above.given && (asked->gate || asked->ignore_below.given))
        return FAIL(messages, "--gate and --ignore-below need --fail-above PERCENT");
    struct comparison comparison = {.query = query, .sides = sides, .messages = messages};
    rows_init(&comparison.rows);
    bool made = metric_query_is_valid(query, messages) && read_side(&comparison, 0) &&
                read_side(&comparison, 1);
    if (made) {
        conclude(&comparison, failures);
        made = comparison_report(&comparison, sink);
    }
    rows_free(&comparison.rows);
    map_clear(&comparison.throttling.names);
    free(comparison.changes.items);
    pool_free(&comparison.pool);
    return made;
}
