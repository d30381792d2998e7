/* The total's formula is the sum of its parts' formulas, in which a term that is still small keeps
 * its own law. Parts that show no clear law are fitted together, so that their noise cancels. */
#include "pprof/scaling/laws.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/util/progress.h"

#define CLEAR_LAW_ERROR 0.15
/* A part that stays below this share of the total would only lengthen its formula. */
#define NEGLIGIBLE_SHARE 0.005
#define ROUNDING_SHARE 1e-7

struct lawmaker {
    const struct experiment *experiment;
    struct laws *laws;
    struct fitter fitter;
    double *of_trials, *of_points;
};

/* It is noisy, large in a short run, and knows nothing of the problem. */
static bool is_start_of_mpi(const struct lawmaker *maker, size_t index)
{
    const struct row *row = rows_at(&maker->experiment->rows, index);
    return row->starts_or_ends_mpi && strstr(row->name, "_Init");
}

static struct fit fit_trials(struct lawmaker *maker, size_t row, const double *of_trials)
{
    maker->fitter.ignores_sizes = is_start_of_mpi(maker, row);
    double noise = experiment_condense(maker->experiment, of_trials, maker->of_points);
    return fit_series(&maker->fitter, maker->of_points, noise);
}

static struct law law_of_row(struct lawmaker *maker, size_t row)
{
    const struct experiment *experiment = maker->experiment;
    for (size_t i = 0; i < experiment->trials.count; i++)
        maker->of_trials[i] = trial_reading(&experiment->trials.items[i], row).largest;
    struct fit fit = fit_trials(maker, row, maker->of_trials);
    return (struct law){fit, maker->of_points[maker->laws->nearest_point]};
}

static void add_fit(const struct experiment *experiment, struct fit *sum, const struct fit *part,
                    const double *of_trials)
{
    for (size_t i = 0; i < experiment->trials.count; i++)
        if (of_trials[i] > 0)
            sum->error += part->error * of_trials[i] /
                          experiment->trials.items[i].readings[ROW_TOTAL].largest /
                          (double)experiment->trials.count;
    for (size_t i = 0; i < part->formula.summands.count; i++)
        formula_add(&sum->formula, part->formula.summands.items[i]);
    sum->low += part->low;
    sum->high += part->high;
}

/* A row's largest values, each on another rank, would add up to more than any rank has. */
static void add_part(struct lawmaker *maker, size_t row, struct fit *sum, double *rest)
{
    const struct experiment *experiment = maker->experiment;
    const struct law *laws = maker->laws->items;
    bool differs = false,
         matters = laws[row].fit.predicted > NEGLIGIBLE_SHARE * laws[ROW_TOTAL].fit.predicted;
    for (size_t i = 0; i < experiment->trials.count; i++) {
        const struct trial *trial = &experiment->trials.items[i];
        struct reading reading = trial_reading(trial, row);
        maker->of_trials[i] = reading.busiest;
        differs |= reading.busiest != reading.largest;
        matters |= reading.busiest > NEGLIGIBLE_SHARE * trial->readings[ROW_TOTAL].largest;
    }
    if (!matters)
        return;
    struct fit own = differs ? fit_trials(maker, row, maker->of_trials) : (struct fit){0};
    const struct fit *part = differs ? &own : &laws[row].fit;
    if (part->error <= CLEAR_LAW_ERROR || is_start_of_mpi(maker, row)) {
        add_fit(experiment, sum, part, maker->of_trials);
        for (size_t i = 0; i < experiment->trials.count; i++)
            rest[i] -= maker->of_trials[i];
    }
    free(own.formula.summands.items);
}

static void add_up_total(struct lawmaker *maker)
{
    const struct experiment *experiment = maker->experiment;
    struct fit *total = &maker->laws->items[ROW_TOTAL].fit, sum = {0};
    double *rest = allocate(experiment->trials.count, sizeof *rest);
    for (size_t i = 0; i < experiment->trials.count; i++)
        rest[i] = experiment->trials.items[i].readings[ROW_TOTAL].largest;
    for (size_t row = FIRST_ROW; row < maker->laws->count; row++)
        add_part(maker, row, &sum, rest);
    for (size_t i = 0; i < experiment->trials.count; i++)
        if (rest[i] < ROUNDING_SHARE * experiment->trials.items[i].readings[ROW_TOTAL].largest)
            rest[i] = 0;
    struct fit others = fit_trials(maker, ROW_TOTAL, rest);
    add_fit(experiment, &sum, &others, rest);
    sum.predicted = fmax(formula_value(&sum.formula, &maker->laws->terms, &experiment->target), 0);
    sum.low = fmin(sum.low, sum.predicted);
    free(others.formula.summands.items);
    free(total->formula.summands.items);
    free(rest);
    *total = sum;
}

static size_t nearest_point(const struct experiment *experiment)
{
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t i = 0; i < experiment->points.count; i++) {
        double distance = 0;
        for (size_t j = 0; j < experiment->variables.count; j++)
            distance +=
                fabs(log(experiment->points.items[i].values[j] / experiment->target.values[j]));
        nearest = distance < least ? i : nearest;
        least = fmin(least, distance);
    }
    return nearest;
}

struct laws laws_find(const struct experiment *experiment)
{
    struct laws laws = {.terms = terms_for(&experiment->variables),
                        .count = experiment->rows.map.count,
                        .nearest_point = nearest_point(experiment)};
    laws.items = allocate(laws.count, sizeof *laws.items);
    struct lawmaker maker = {.experiment = experiment,
                             .laws = &laws,
                             .of_trials = allocate(experiment->trials.count, sizeof(double)),
                             .of_points = allocate(experiment->points.count, sizeof(double))};
    fitter_init(&maker.fitter, &laws.terms, experiment->points.items, experiment->points.count,
                &experiment->target);
    maker.fitter.is_memory = experiment->metric.quantity == QUANTITY_HEAP;
    for (size_t row = 0; row < laws.count; row++) {
        progress_show(row, laws.count, "formulas");
        if (row != ROW_WORKING_TOTAL)
            laws.items[row] = law_of_row(&maker, row);
        const struct formula *formula = &laws.items[row].fit.formula;
        for (size_t i = 0; row == ROW_TOTAL && i < formula->summands.count; i++)
            terms_learn_edges(&laws.terms, formula->summands.items[i].term);
    }
    if (experiment->rows_add_up)
        add_up_total(&maker);
    for (size_t row = 0; row < laws.count; row++)
        formula_order(&laws.items[row].fit.formula, &laws.terms, &experiment->target);
    fitter_free(&maker.fitter);
    free(maker.of_trials);
    free(maker.of_points);
    return laws;
}

void laws_free(struct laws *laws)
{
    for (size_t row = 0; row < laws->count; row++)
        free(laws->items[row].fit.formula.summands.items);
    free(laws->items);
    free(laws->terms.list.items);
}
