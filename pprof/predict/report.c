#include "pprof/predict/report.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "pprof/analysis/traced.h"
#include "pprof/convert/native_copy.h"
#include "pprof/predict/network.h"
#include "pprof/predict/what_if.h"
#include "pprof/util/folder.h"
#include "pprof/util/units.h"

/* The share of a prediction from which on its stalls are worth a note. */
#define NOTABLE_STALLS 0.02

static const struct column time_columns[] = {
    COLUMN("measured_s", "Measured", UNIT_SECONDS),
    COLUMN("predicted_s", "Predicted", UNIT_SECONDS),
    COLUMN("speedup", "Speed-up", UNIT_RATIO),
};

static void put_times(struct table *table, double measured, double predicted)
{
    TABLE_PUT(table, real_cell(measured), real_cell(predicted), ratio_cell(measured, predicted));
}

static const char *heading_of(struct study *study, const struct what_if *what_if)
{
    const char *span =
        query_has_window(&study->query->trace) ? "The window" : "MPI_Init to MPI_Finalize";
    if (*what_if->phrase)
        return pool_printf(&study->pool, "%s, with %s", span, what_if->phrase);
    return pool_printf(&study->pool, "%s, on the machine that fits the trace", span);
}

static void show_total(struct study *study, const struct what_if *what_if,
                       const struct prediction *prediction)
{
    static const struct column columns[] = {
        COLUMN(NULL, "Change", UNIT_TEXT),
        COLUMN("stalls_s", NULL, UNIT_SECONDS),
    };
    struct table table = study_table(study, time_columns, COUNT_OF(time_columns));
    table_add_columns(&table, columns, COUNT_OF(columns));
    double change = prediction->predicted_s / prediction->measured_s - 1;
    put_times(&table, prediction->measured_s, prediction->predicted_s);
    TABLE_PUT(&table,
              isfinite(change) ? text_cell(pool_printf(&table.pool, "%s%s", change < 0 ? "" : "+",
                                                       readable_share(change).text))
                               : EMPTY_CELL,
              real_cell(prediction->stalls_s));
    table_flush(&table, heading_of(study, what_if));
    table_finish(&table);
}

static bool show_ranks(struct study *study, const struct what_if *what_if,
                       const struct prediction *prediction)
{
    static const struct column first = COLUMN("rank", "Rank", UNIT_NUMBER, .ascending = true);
    static const struct column columns[] = {
        COLUMN("mpi_s", "Predicted in\ncommunication", UNIT_SECONDS),
        COLUMN("stalls_s", "Of that,\nstalls", UNIT_SECONDS),
    };
    struct table table = study_table(study, &first, 1);
    table_add_columns(&table, time_columns, COUNT_OF(time_columns));
    table_add_columns(&table, columns, COUNT_OF(columns));
    if (!table_choose_order(&table, NULL, study->messages))
        return false;
    for (size_t i = 0; i < prediction->rank_count; i++) {
        const struct rank_prediction *rank = &prediction->ranks[i];
        TABLE_PUT(&table, count_cell(rank->rank));
        put_times(&table, rank->measured_s, rank->predicted_s);
        TABLE_PUT(&table, real_cell(rank->mpi_s), real_cell(rank->stalls_s));
    }
    table_flush(&table, heading_of(study, what_if));
    table_finish(&table);
    return true;
}

static const char *source_of(bool is_given, const struct scenario *scenario, bool may_be_ideal)
{
    return is_given ? "given" : may_be_ideal && scenario->is_ideal ? "ideal" : "fitted";
}

static void put_link(struct table *table, const struct scenario *scenario,
                     const struct network *network, enum reach reach)
{
    const struct link_terms *link = &network->links[reach];
    const struct link_description *given = &scenario->machine.links[reach];
    struct pool *pool = &table->pool;
    const char *name = reach_names[reach];
    TABLE_PUT(table, text_cell(pool_printf(pool, "latency.%s", name)),
              real_cell(link->latency / 1e9),
              text_cell(pool_printf(pool, "%s", readable_seconds(link->latency / 1e9).text)),
              text_cell(source_of(given->has_latency, scenario, true)));
    double bandwidth = 1e9 / link->per_byte[LENGTH_CLASSES - 1];
    TABLE_PUT(table, text_cell(pool_printf(pool, "bandwidth.%s", name)),
              isinf(bandwidth) ? EMPTY_CELL : real_cell(bandwidth),
              text_cell(bandwidth_phrase(bandwidth, pool)),
              text_cell(source_of(given->has_bandwidth, scenario, true)));
    bool has_limit = link->eager_limit != UINT64_MAX;
    TABLE_PUT(table, text_cell(pool_printf(pool, "eager-limit.%s", name)),
              has_limit ? count_cell(link->eager_limit) : EMPTY_CELL,
              text_cell(has_limit ? pool_printf(pool, "%s",
                                                readable_bytes((double)link->eager_limit).text)
                                  : "unlimited"),
              text_cell(source_of(given->has_eager_limit, scenario, false)));
}

static void show_machine(struct study *study, const struct scenario *scenario,
                         const struct network *network)
{
    static const struct column columns[] = {
        COLUMN("key", "Key", UNIT_TEXT),
        COLUMN("value", NULL, UNIT_VALUE),
        COLUMN(NULL, "Value", UNIT_TEXT),
        COLUMN("source", "Source", UNIT_TEXT),
    };
    struct table table = study_table(study, columns, COUNT_OF(columns));
    for (enum reach reach = 0; reach < REACH_COUNT; reach++)
        if (network_uses(network, reach))
            put_link(&table, scenario, network, reach);
    size_t ranks = network->preview->trace->processes.count;
    if (table_rows(&table))
        table_flush(&table,
                    pool_printf(&study->pool, "The machine: %zu rank%s on %zu host%s", ranks,
                                plural(ranks), network->host_count, plural(network->host_count)));
    table_finish(&table);
}

static void note_stalls(struct study *study, const struct prediction *prediction)
{
    if (prediction->stalls_s > NOTABLE_STALLS * prediction->predicted_s)
        messages_add(study->messages, SEVERITY_NOTE,
                     "MPI calls stalled for up to %s a rank in ways that no network explains, as "
                     "when a rank loses its core; that time is kept, unless you --set stalls=drop",
                     readable_seconds(prediction->stalls_s).text);
}

static bool run_and_save(struct study *study, const struct trace *trace,
                         struct predictor *predictor, const struct what_if *what_if,
                         struct prediction *prediction)
{
    struct native_copy copy;
    struct scenario scenario = what_if->scenario;
    if (!predictor_accepts(predictor, &scenario, study->messages) ||
        !native_copy_open(&copy, study, trace))
        return false;
    trace_writer_describe(copy.writer, "predicted_from", study->run.name);
    trace_writer_describe(copy.writer, "prediction", *what_if->phrase ? what_if->phrase : "fitted");
    /* So that the measured run stays the newest in its folder. */
    uint64_t started = chunk_index_number(&study->run.index, "started_ns");
    if (started)
        trace_writer_describe(copy.writer, "started_ns",
                              pool_printf(&study->pool, "%" PRIu64, started - 1));
    scenario.copy = &copy;
    bool has_run = predictor_run(predictor, &scenario, prediction, study->messages);
    return native_copy_close(&copy) && has_run;
}

static bool predict_once(struct study *study, const struct trace *trace,
                         struct predictor *predictor, const struct what_if *what_if)
{
    struct prediction prediction;
    if (study->query->export.output
            ? !run_and_save(study, trace, predictor, what_if, &prediction)
            : !predictor_run(predictor, &what_if->scenario, &prediction, study->messages))
        return false;
    note_stalls(study, &prediction);
    if (is_by(study->query, "rank"))
        return show_ranks(study, what_if, &prediction);
    if (!study->query->by)
        show_total(study, what_if, &prediction);
    if (study->query->by || study->sink->for_people)
        show_machine(study, &what_if->scenario, prediction.network);
    return true;
}

static bool sweep(struct study *study, struct predictor *predictor, const struct what_if *what_if)
{
    struct prediction *results = pool_allocate(&study->pool, what_if->point_count, sizeof *results);
    double longest = 0;
    for (size_t i = 0; i < what_if->point_count; i++) {
        struct scenario scenario = what_if->points[i].scenario;
        scenario.ranks = what_if->scenario.ranks;
        if (!predictor_run(predictor, &scenario, &results[i], study->messages))
            return false;
        longest = fmax(longest, results[i].predicted_s);
    }
    const struct column first = COLUMN(NULL, what_if->swept, UNIT_TEXT);
    static const struct column columns[] = {
        COLUMN("parameter", NULL, UNIT_TEXT),
        COLUMN("value", NULL, UNIT_VALUE),
        COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_DETAIL, .width = 30),
    };
    struct table table = study_table(study, &first, 1);
    table_add_columns(&table, time_columns, COUNT_OF(time_columns));
    table_add_columns(&table, columns, COUNT_OF(columns));
    if (!table_choose_order(&table, NULL, study->messages))
        return false;
    for (size_t i = 0; i < what_if->point_count; i++) {
        const struct sweep_point *point = &what_if->points[i];
        TABLE_PUT(&table, text_cell(point->label));
        put_times(&table, results[i].measured_s, results[i].predicted_s);
        TABLE_PUT(&table, text_cell(what_if->swept),
                  isinf(point->value) ? EMPTY_CELL : real_cell(point->value),
                  ratio_cell(results[i].predicted_s, longest));
    }
    table_flush(&table, heading_of(study, what_if));
    table_finish(&table);
    return true;
}

static bool check_usage(struct study *study)
{
    const struct query *query = study->query;
    const char *output = query->export.output;
    if (query->predict.sweep && (output || query->by))
        return FAIL(study->messages, "--sweep makes many predictions, and %s is for one",
                    output ? "-o" : "--by");
    if (output &&
        (!*output || strcmp(output, "-") == 0 || (access(output, F_OK) == 0 && !is_folder(output))))
        return FAIL(study->messages, "-o needs a folder for the predicted run, not '%s'", output);
    return true;
}

bool report_predict(struct study *study)
{
    struct what_if what_if;
    if (!check_usage(study) ||
        !what_if_read(&what_if, &study->query->predict, &study->pool, study->messages))
        return false;
    what_if.scenario.ranks = &study->query->ranks;
    struct traced_part part;
    bool is_made = traced_part_open(&part, study);
    if (is_made) {
        struct predictor *predictor = predictor_open(&part.trace, part.from, part.to);
        is_made = what_if.swept ? sweep(study, predictor, &what_if)
                                : predict_once(study, &part.trace, predictor, &what_if);
        predictor_close(predictor);
    }
    traced_part_close(&part);
    return is_made;
}
