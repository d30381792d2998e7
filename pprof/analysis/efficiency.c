#include "pprof/analysis/efficiency.h"

#include <math.h>

#include "pprof/analysis/reports.h"
#include "pprof/util/units.h"

static const struct column columns[] = {
    COLUMN("metric", "Metric", UNIT_TEXT),
    COLUMN("value", "Value", UNIT_SHARE),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_DETAIL),
    COLUMN("meaning", "Meaning", UNIT_PROSE, .label = true),
};

struct efficiency efficiency_of(const struct survey *survey)
{
    const struct period *period = &survey->span;
    const struct thread_use *threads = &survey->thread_use;
    const struct spread *useful = &period->useful_s;
    struct efficiency efficiency = {
        .load_balance = useful->max > 0 ? fmin(useful->mean / useful->max, 1) : 1,
        .communication = period->length_s.max > 0 ? useful->max / period->length_s.max : 1,
        .thread = threads->available_s > 0 ? fmin(threads->useful_s / threads->available_s, 1) : 1,
    };
    efficiency.parallel = efficiency.load_balance * efficiency.communication;
    return efficiency;
}

static const char *explain_parallel(const struct efficiency *efficiency,
                                    const struct period *period, struct pool *pool)
{
    const char *verdict = ", so little is lost";
    if (efficiency->parallel < 0.9)
        verdict = efficiency->load_balance < efficiency->communication
                      ? ", and uneven work is the larger loss"
                      : ", and communication is the larger loss";
    return pool_printf(pool, "The average rank worked outside MPI for %s of %s%s.",
                       readable_seconds(period->useful_s.mean).text,
                       readable_seconds(period->length_s.max).text, verdict);
}

static const char *explain_load_balance(const struct spread *useful, struct pool *pool)
{
    if (useful->count == 1)
        return "There is one rank, so there is nothing to balance.";
    return pool_printf(pool,
                       "Rank %zu worked longest, %s against the least %s on rank %zu, so an even "
                       "spread would save up to %s.",
                       useful->max_source, readable_seconds(useful->max).text,
                       readable_seconds(useful->min).text, useful->min_source,
                       readable_seconds(fmax(useful->max - useful->mean, 0)).text);
}

static const char *explain_communication(const struct period *period, struct pool *pool)
{
    return pool_printf(pool, "Even the busiest rank lost %s of %s to transfers and waiting.",
                       readable_seconds(period->length_s.max - period->useful_s.max).text,
                       readable_seconds(period->length_s.max).text);
}

static const char *explain_threads(const struct thread_use *use, struct pool *pool)
{
    return pool_printf(pool,
                       "Of the %s that the threads had while their ranks were outside MPI, they "
                       "spent %s idle or waiting.",
                       readable_seconds(use->available_s).text,
                       readable_seconds(fmax(use->available_s - use->useful_s, 0)).text);
}

static void put_metric(struct table *table, const char *metric, double value, const char *meaning)
{
    TABLE_PUT(table, text_cell(metric), real_cell(value), real_cell(value), text_cell(meaning));
}

static void put_metrics(struct table *table, const struct survey *survey)
{
    struct efficiency efficiency = efficiency_of(survey);
    const struct period *period = &survey->span;
    struct pool *pool = &table->pool;
    put_metric(table, "parallel", efficiency.parallel, explain_parallel(&efficiency, period, pool));
    put_metric(table, "load_balance", efficiency.load_balance,
               explain_load_balance(&period->useful_s, pool));
    put_metric(table, "communication", efficiency.communication,
               explain_communication(period, pool));
    if (survey->thread_use.several && survey->thread_use.has_waits)
        put_metric(table, "thread", efficiency.thread, explain_threads(&survey->thread_use, pool));
}

bool report_efficiency(struct study *study)
{
    struct table table = study_table(study, columns, COUNT_OF(columns));
    if (!table_choose_order(&table, NULL, study->messages))
        return false;
    const struct survey *survey = study_survey(study);
    if (efficiency_is_known(survey))
        put_metrics(&table, survey);
    else
        messages_add(study->messages, SEVERITY_NOTE,
                     "no efficiency is known: no rank finished MPI_Init, or the group MPI was "
                     "switched off");
    if (efficiency_is_known(survey) && run_is_imported(&study->run))
        messages_add(study->messages, SEVERITY_NOTE,
                     "TAU's profiles do not say when MPI started, so any time before MPI_Init and "
                     "after MPI_Finalize counts as work");
    if (survey->thread_use.several && !survey->thread_use.has_waits)
        messages_add(study->messages, SEVERITY_NOTE,
                     "the threads' efficiency needs their waits, and none were measured; see "
                     "profrun's --threads and --llvm-openmp");
    table_flush(&table, "Efficiency from MPI_Init to MPI_Finalize");
    table_finish(&table);
    return true;
}
