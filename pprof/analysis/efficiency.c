#include "pprof/analysis/efficiency.h"

#include <math.h>

#include "pprof/analysis/reports.h"
#include "pprof/analysis/traced.h"
#include "pprof/model/stream_index.h"
#include "pprof/predict/predict.h"
#include "pprof/util/units.h"

#define LARGEST_SHARE_MISSED 0.01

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

static bool has_trace(const struct run *run)
{
    if (run_is_imported(run))
        return false;
    struct stream_index index = {0};
    stream_index_open(&index, run, CHUNK_TRACE);
    bool has_chunks = index.chunks.count > 0;
    stream_index_close(&index);
    return has_chunks;
}

/* A trace that misses some of the run's time or calls would make the network look free or dear. */
static bool covers_survey(const struct trace *trace, const struct prediction *prediction,
                          struct study *study)
{
    const struct period *span = &study_survey(study)->span;
    bool is_whole = true;
    for (size_t i = 0; i < trace->processes.count; i++)
        is_whole &= trace->processes.items[i].is_whole;
    double useful = 0, tolerance = LARGEST_SHARE_MISSED * span->length_s.max;
    for (size_t i = 0; i < prediction->rank_count; i++)
        useful += prediction->ranks[i].useful_s / (double)prediction->rank_count;
    return trace->processes.count >= study->run.size &&
           prediction->rank_count >= span->length_s.count &&
           (is_whole || (fabs(prediction->measured_s - span->length_s.max) <= tolerance &&
                         fabs(useful - span->useful_s.mean) <= tolerance));
}

/* The share of the run's time that it would take on an ideal network, or NAN. */
static double ideal_share(struct study *study)
{
    if (!study->window.index && !has_trace(&study->run))
        return NAN;
    struct messages *messages = study->messages, unheard = {0};
    struct traced_part part;
    /* Without a readable trace, the other metrics still make a report. */
    study->messages = &unheard;
    bool is_open = traced_part_open(&part, study);
    study->messages = messages;
    struct prediction prediction = {0};
    bool is_usable = false;
    if (is_open) {
        struct predictor *predictor = predictor_open(&part.trace, part.from, part.to);
        struct scenario ideal = {.is_ideal = true, .ranks = &study->query->ranks};
        is_usable = predictor_run(predictor, &ideal, &prediction, messages) &&
                    covers_survey(&part.trace, &prediction, study);
        predictor_close(predictor);
    }
    traced_part_close(&part);
    messages_clear(&unheard);
    if (!is_usable)
        messages_add(
            messages, SEVERITY_NOTE,
            "serialisation and transfer need all MPI calls in the trace, and this one is "
            "filtered, cut short or damaged; `pprof predict --ideal` replays what there is");
    return is_usable ? prediction.predicted_s / prediction.measured_s : NAN;
}

/* The profile counts the gaps of a polling loop as work and the replay does not, hence the bound.
 */
static void put_parts_of_communication(struct table *table, struct study *study,
                                       double communication)
{
    double share = ideal_share(study);
    if (isnan(share))
        return;
    double transfer = fmin(fmax(share, communication), 1);
    double length = study_survey(study)->span.length_s.max;
    put_metric(table, "serialisation", transfer > 0 ? communication / transfer : 1,
               pool_printf(&table->pool,
                           "On an ideal network the busiest rank would still wait for %s, for work "
                           "that others must do first.",
                           readable_seconds(fmax(transfer - communication, 0) * length).text));
    put_metric(table, "transfer", transfer,
               pool_printf(&table->pool, "An ideal network would save %s of %s.",
                           readable_seconds((1 - transfer) * length).text,
                           readable_seconds(length).text));
}

static void put_metrics(struct table *table, struct study *study)
{
    const struct survey *survey = study_survey(study);
    struct efficiency efficiency = efficiency_of(survey);
    const struct period *period = &survey->span;
    struct pool *pool = &table->pool;
    put_metric(table, "parallel", efficiency.parallel, explain_parallel(&efficiency, period, pool));
    put_metric(table, "load_balance", efficiency.load_balance,
               explain_load_balance(&period->useful_s, pool));
    put_metric(table, "communication", efficiency.communication,
               explain_communication(period, pool));
    put_parts_of_communication(table, study, efficiency.communication);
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
        put_metrics(&table, study);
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
