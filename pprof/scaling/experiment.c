#include "pprof/scaling/experiment.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/analysis/caveats.h"
#include "pprof/analysis/throttling.h"
#include "pprof/compare/statistics.h"
#include "pprof/compare/visit.h"
#include "pprof/util/statistics.h"

struct gathering {
    struct experiment *experiment;
    struct conditions conditions;
};

static void take_readings(struct experiment *experiment, struct trial *trial,
                          const struct figures *figures)
{
    uint32_t *numbers = rows_join(&experiment->rows, &figures->rows);
    trial->reading_count = experiment->rows.map.count;
    trial->readings =
        pool_allocate(&experiment->pool, trial->reading_count, sizeof(struct reading));
    for (size_t i = 0; i < figures->rows.map.count; i++) {
        struct figure figure = figures_get(figures, i, experiment->metric.quantity);
        trial->readings[numbers[i]] = (struct reading){figure.max, figure.busiest};
    }
    free(numbers);
}

static bool measure(struct experiment *experiment, struct study *study, struct trial *trial)
{
    struct figures figures;
    figures_init(&figures);
    bool read = metric_read(&experiment->metric, &figures, study, "site", &experiment->pool);
    if (read && study_is_whole(study))
        take_readings(experiment, trial, &figures);
    else if (read)
        messages_add(study->messages, SEVERITY_WARNING, "%s is not complete, and is left out",
                     trial->folder);
    figures_free(&figures);
    throttling_join(&experiment->throttling, &study->throttling);
    /* The threads of a rank spend more time than its clock shows. */
    if (trial->readings && experiment->metric.quantity == QUANTITY_EXCLUSIVE &&
        study->survey.thread_count > study->survey.rank_count)
        experiment->rows_add_up = false;
    if (trial->readings && experiment->trials.count == 0 && experiment->metric.unit == UNIT_SECONDS)
        warn_about_timers(study);
    return read;
}

static bool read_trial(struct study *study, void *state)
{
    struct gathering *gathering = state;
    struct experiment *experiment = gathering->experiment;
    struct trial trial = {.folder = study->run.folder,
                          .facts = facts_of_run(study, &experiment->pool)};
    bool read = !conditions_hold(&gathering->conditions, &trial.facts) ||
                measure(experiment, study, &trial);
    if (trial.readings)
        LIST_APPEND(experiment->trials, trial);
    else
        free(trial.facts.pairs.items);
    return read;
}

bool experiment_read(struct experiment *experiment, const struct words *paths,
                     const struct query *query, struct messages *messages)
{
    *experiment = (struct experiment){
        .query = query, .messages = messages, .rows_add_up = !query->comparison.inclusive};
    rows_init(&experiment->rows);
    struct gathering gathering = {.experiment = experiment};
    struct pool *pool = &experiment->pool;
    struct words runs = {0};
    bool read = metric_query_is_valid(query, messages) &&
                conditions_parse(&gathering.conditions, &query->comparison, pool, messages);
    /* One run makes no model, so a single folder must mean all of its runs. */
    bool all = query->comparison.all_runs || paths->list.count < 2;
    for (size_t i = 0; read && (i == 0 || i < paths->list.count); i++)
        read = runs_add(&runs, paths->list.count ? paths->list.items[i] : ".", all, pool, messages);
    runs_drop_repeats(&runs, messages);
    for (size_t i = 0; read && i < runs.list.count; i++)
        read = visit_run(runs.list.items[i], query, messages, read_trial, &gathering);
    if (read)
        conditions_check(&gathering.conditions, messages);
    if (read && experiment->trials.count < runs.list.count)
        messages_add(messages, SEVERITY_HINT, "%zu of %zu runs are left out, as %s",
                     runs.list.count - experiment->trials.count, runs.list.count,
                     gathering.conditions.count ? "not chosen or not complete" : "not complete");
    free(runs.list.items);
    return read;
}

void experiment_free(struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->trials.count; i++)
        free(experiment->trials.items[i].facts.pairs.items);
    free(experiment->trials.items);
    free(experiment->points.items);
    rows_free(&experiment->rows);
    map_clear(&experiment->throttling.names);
    pool_free(&experiment->pool);
}

double experiment_condense(const struct experiment *experiment, const double *of_trials,
                           double *of_points)
{
    double *repeats = allocate(experiment->trials.count, sizeof *repeats);
    double *errors = allocate(experiment->points.count, sizeof *errors);
    size_t error_count = 0;
    for (size_t point = 0; point < experiment->points.count; point++) {
        struct spread spread = {0};
        for (size_t i = 0; i < experiment->trials.count; i++)
            if (experiment->trials.items[i].point == point) {
                repeats[spread.count] = of_trials[i];
                spread_add(&spread, of_trials[i], i);
            }
        of_points[point] = median_by_sorting(repeats, spread.count);
        if (spread.count > 1 && spread.mean > 0)
            errors[error_count++] =
                sqrt(sample_variance(&spread) / (double)spread.count) / spread.mean;
    }
    double noise = error_count ? median_by_sorting(errors, error_count) : 0;
    free(repeats);
    free(errors);
    return noise;
}
