/* --fail-above: which growth is real, and large enough to stop a merge. */
#include <math.h>
#include <stdlib.h>

#include "pprof/compare/comparison.h"
#include "pprof/model/group_list.h"
#include "pprof/util/order.h"

/* A smaller row is judged as if it had this share of the total. */
#define SMALLEST_BASE_SHARE 0.1
/* The same for waiting, which any disturbance of another rank prolongs, if noise is not measured.
 */
#define SMALLEST_BASE_SHARE_IN_MPI 0.5
/* About what one time slice lost to another process costs. */
#define IGNORED_S 0.01

enum judgement {
    JUDGED_FINE,
    JUDGED_TRIFLING,
    JUDGED_NOISE,
    JUDGED_FAILING
};

static double ignored_growth(const struct comparison *comparison)
{
    struct optional_real asked = comparison->query->comparison.ignore_below;
    return asked.given ? asked.value : comparison->metric.unit == UNIT_SECONDS ? IGNORED_S : 0;
}

static double smallest_base(const struct comparison *comparison, size_t row)
{
    if (comparison->query->comparison.ignore_below.given)
        return 0;
    bool is_waiting = comparison->metric.unit == UNIT_SECONDS &&
                      !comparison_has_repeats(comparison) &&
                      groups_have(rows_at(&comparison->rows, row)->group, GROUP_MPI);
    return comparison->changes.items[ROW_WORKING_TOTAL].sides[0].mean *
           (is_waiting ? SMALLEST_BASE_SHARE_IN_MPI : SMALLEST_BASE_SHARE);
}

static enum judgement judge(const struct comparison *comparison, size_t row)
{
    const struct comparison_query *query = &comparison->query->comparison;
    const struct change *change = &comparison->changes.items[row];
    double limit = query->fail_above.value / 100 + 1e-9; /* growth by just the limit passes */
    double before = fabs(change->sides[0].mean), growth = change_size(change);
    if (growth <= limit * before)
        return JUDGED_FINE;
    if (growth < ignored_growth(comparison) || growth <= limit * smallest_base(comparison, row))
        return JUDGED_TRIFLING;
    return change_is_noise(comparison, change) ? JUDGED_NOISE : JUDGED_FAILING;
}

static const char *describe(struct comparison *comparison, size_t row)
{
    const struct change *change = &comparison->changes.items[row];
    const struct change *totals = comparison->changes.items;
    struct pool *pool = &comparison->pool;
    double before = change->sides[0].mean, after = change->sides[1].mean;
    const char *label = comparison_label(comparison, row, pool);
    if (row == ROW_WORKING_TOTAL)
        label = totals[ROW_TOTAL].sides[0].mean == before
                    ? "the total"
                    : "the total without MPI_Init and MPI_Finalize";
    return pool_printf(
        pool, "%s grew%s, from %s to %s%s", label,
        before > 0 ? pool_printf(pool, " by %s", readable_share(after / before - 1).text) : "",
        metric_readable(&comparison->metric, before).text,
        metric_readable(&comparison->metric, after).text,
        comparison_has_repeats(comparison) ? pool_printf(pool, " (p = %.2g)", change->p_value)
                                           : "");
}

/* An inclusive value would bring MPI_Init back in. */
static bool is_judged(const struct comparison *comparison, size_t index)
{
    const struct comparison_query *query = &comparison->query->comparison;
    const struct row *row = rows_at(&comparison->rows, index);
    if (index < FIRST_ROW)
        return index == ROW_WORKING_TOTAL;
    if (query->gate && strcmp(query->gate, "total") == 0)
        return false;
    return !row->starts_or_ends_mpi && !(query->inclusive && strcmp(row->name, ROOT_NAME) == 0);
}

/* The totals stay ahead. */
static int most_growth_first(size_t a, size_t b, const void *things)
{
    const struct change *changes = things;
    return a < FIRST_ROW || b < FIRST_ROW
               ? 0
               : largest_first(change_size(&changes[a]), change_size(&changes[b]));
}

/* A run that stopped early looks fast and small. */
static void judge_endings(const struct comparison *comparison, struct messages *failures)
{
    if (comparison->facts[1].unfinished && !comparison->facts[0].unfinished)
        messages_add(failures, SEVERITY_WARNING, "%s is not complete, so it cannot be judged",
                     comparison->facts[1].unfinished);
}

void comparison_judge(struct comparison *comparison, struct messages *failures)
{
    size_t count = comparison->changes.count, trifles = 0;
    size_t *order = order_by(most_growth_first, comparison->changes.items, count);
    judge_endings(comparison, failures);
    for (size_t i = 0; i < count; i++) {
        size_t row = order[i];
        enum judgement judgement =
            is_judged(comparison, row) ? judge(comparison, row) : JUDGED_FINE;
        comparison->changes.items[row].fails = judgement == JUDGED_FAILING;
        if (judgement == JUDGED_FAILING)
            messages_add(failures, SEVERITY_WARNING, "%s", describe(comparison, row));
        else if (judgement == JUDGED_NOISE)
            messages_add(comparison->messages, SEVERITY_NOTE,
                         "%s, which could be noise; more runs would tell",
                         describe(comparison, row));
        else if (judgement == JUDGED_TRIFLING && row < FIRST_ROW)
            messages_add(
                comparison->messages, SEVERITY_WARNING,
                "%s, which is too little to judge; measure more work, or set --ignore-below",
                describe(comparison, row));
        trifles += judgement == JUDGED_TRIFLING && row >= FIRST_ROW;
    }
    if (trifles && !failures->texts[SEVERITY_WARNING].count)
        messages_add(comparison->messages, SEVERITY_NOTE,
                     "%zu small row%s grew by more than %g%%, but too little to fail; "
                     "--ignore-below sets that amount",
                     trifles, plural(trifles), comparison->query->comparison.fail_above.value);
    free(order);
}
