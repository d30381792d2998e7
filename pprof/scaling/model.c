#include "pprof/scaling/model.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/compare/for_people.h"
#include "pprof/scaling/laws.h"

#define MOST_ROWS_UNASKED 12
#define DIGITS_FOR_PEOPLE 3
#define DIGITS_FOR_PROGRAMS 9
#define POOR_FIT_ERROR 0.25
#define WIDE_RANGE 4 /* of its two ends */
#define STEPS_FOR_TRUST 7.5
#define LARGE_SHARE 0.1

struct model_report {
    const struct experiment *experiment;
    struct laws laws;
    struct sink *sink;
    struct pool pool;
};

static const char *point_text(struct model_report *report, const struct point *point)
{
    const struct variables *variables = &report->experiment->variables;
    const char *text = "";
    for (size_t i = 0; i < variables->count; i++)
        text = pool_printf(&report->pool, "%s%s%s=%.15g", text, i ? ", " : "", variables->names[i],
                           point->values[i]);
    return text;
}

static const char *formula_of(struct model_report *report, size_t row)
{
    return formula_text(&report->laws.items[row].fit.formula, &report->laws.terms,
                        report->sink->for_people ? DIGITS_FOR_PEOPLE : DIGITS_FOR_PROGRAMS,
                        &report->pool);
}

static const char *dominant_term(struct model_report *report, size_t row)
{
    return formula_leading_term(&report->laws.items[row].fit.formula, &report->laws.terms,
                                &report->pool);
}

/* The row that gives most to the total's dominant term; ROW_TOTAL if none has that term. */
static size_t source_of_dominant_term(const struct laws *laws)
{
    size_t source = ROW_TOTAL;
    double most = 0;
    for (size_t row = FIRST_ROW; row < laws->count; row++) {
        const struct formula *formula = &laws->items[row].fit.formula;
        for (size_t i = 0; i < formula->summands.count; i++) {
            struct summand summand = formula->summands.items[i];
            struct summand dominant = laws->items[ROW_TOTAL].fit.formula.summands.items[0];
            if (summand.term == dominant.term &&
                summand.coefficient > fmax(most, dominant.coefficient / 10)) {
                most = summand.coefficient;
                source = row;
            }
        }
    }
    return source;
}

static const char *dominance_text(struct model_report *report)
{
    const struct experiment *experiment = report->experiment;
    const struct fit *total = &report->laws.items[ROW_TOTAL].fit;
    if (total->formula.summands.count == 0 || total->predicted <= 0)
        return "none";
    struct summand first = total->formula.summands.items[0];
    double value =
        first.coefficient * term_value(&report->laws.terms, first.term, &experiment->target);
    size_t source = source_of_dominant_term(&report->laws);
    return pool_printf(&report->pool, "%s, with %s of the total%s%s",
                       dominant_term(report, ROW_TOTAL),
                       readable_share(fmin(value / total->predicted, 1)).text,
                       source == ROW_TOTAL ? "" : "; its largest part is ",
                       source == ROW_TOTAL ? "" : rows_at(&experiment->rows, source)->name);
}

static void introduce(struct model_report *report)
{
    const struct experiment *experiment = report->experiment;
    const struct metric *metric = &experiment->metric;
    const struct law *total = &report->laws.items[ROW_TOTAL];
    struct pool *pool = &report->pool;
    struct table table = introduction_table(report->sink, experiment->query);
    TABLE_PUT(&table, text_cell("Predicted"),
              text_cell(pool_printf(pool, "%s at %s (95%% range: %s to %s)",
                                    metric_readable(metric, total->fit.predicted).text,
                                    point_text(report, &experiment->target),
                                    metric_readable(metric, total->fit.low).text,
                                    metric_readable(metric, total->fit.high).text)));
    TABLE_PUT(&table, text_cell("Measured"),
              text_cell(pool_printf(
                  pool, "%s at %s, the nearest of %zu points in %zu runs",
                  metric_readable(metric, total->measured).text,
                  point_text(report, &experiment->points.items[report->laws.nearest_point]),
                  experiment->points.count, experiment->trials.count)));
    TABLE_PUT(&table, text_cell("Formula"), text_cell(formula_of(report, ROW_TOTAL)));
    TABLE_PUT(&table, text_cell("Dominant"), text_cell(dominance_text(report)));
    table_finish(&table);
}

static void put_law(struct model_report *report, struct table *table, size_t row)
{
    const struct law *law = &report->laws.items[row];
    const struct metric *metric = &report->experiment->metric;
    double values[] = {law->fit.predicted, law->fit.low, law->fit.high, law->measured};
    const char *name = rows_at(&report->experiment->rows, row)->name;
    TABLE_PUT(table, text_cell(name), text_cell(formula_of(report, row)));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        TABLE_PUT(table,
                  metric_cell(metric, metric->unit == UNIT_SECONDS ? values[i] : round(values[i])));
    TABLE_PUT(table, text_cell(dominant_term(report, row)), real_cell(law->fit.error));
}

static void put_total_first(struct model_report *report, struct table *table)
{
    size_t width = table->columns.count, others = table->cells.count;
    put_law(report, table, ROW_TOTAL);
    struct cell *cells = table->cells.items;
    struct cell *total = memcpy(pool_allocate(&report->pool, width, sizeof *cells), cells + others,
                                width * sizeof *cells);
    memmove(cells + width, cells, others * sizeof *cells);
    memcpy(cells, total, width * sizeof *cells);
}

static bool write_table(struct model_report *report)
{
    const struct experiment *experiment = report->experiment;
    enum unit unit = experiment->metric.unit;
    const struct column columns[] = {
        COLUMN("name", "Name", UNIT_TEXT, .names_timer = true),
        COLUMN("formula", "Formula", UNIT_PROSE, .label = true),
        COLUMN("predicted", "Predicted", unit),
        COLUMN("low", "Low", unit),
        COLUMN("high", "High", unit),
        COLUMN("measured", "Measured", unit, .spare = SPARE_DETAIL),
        COLUMN("dominant", NULL, UNIT_TEXT),
        COLUMN("error", "Fit's\nerror", UNIT_SHARE, .spare = SPARE_EXTRA),
    };
    struct table table = {
        .sink = report->sink, .query = experiment->query, .throttling = &experiment->throttling};
    table_add_columns(&table, columns, COUNT_OF(columns));
    if (!table_choose_order(&table, "predicted", experiment->messages))
        return false;
    for (size_t row = FIRST_ROW; row < report->laws.count; row++)
        if (report->laws.items[row].fit.formula.summands.count)
            put_law(report, &table, row);
    shorten_for_people(&table, MOST_ROWS_UNASKED, experiment->messages);
    table_trim(&table);
    table.sorted = false;
    table.limit = 0;
    if (report->sink->for_people)
        introduce(report);
    put_total_first(report, &table);
    table_flush(&table, pool_printf(&report->pool, "The largest rank's %s; formulas give %s",
                                    experiment->metric.phrase,
                                    unit == UNIT_SECONDS ? "seconds"
                                    : unit == UNIT_BYTES ? "bytes"
                                                         : "counts"));
    table_finish(&table);
    return true;
}

static void warn_about_steps(const struct model_report *report)
{
    const struct laws *laws = &report->laws;
    for (size_t row = FIRST_ROW; row < laws->count; row++) {
        const struct law *law = &laws->items[row];
        if (law->measured < STEPS_FOR_TRUST * law->fit.step &&
            law->measured > LARGE_SHARE * laws->items[ROW_TOTAL].measured)
            messages_add(report->experiment->messages, SEVERITY_WARNING,
                         "%s seems to grow in steps of %s, and the runs take too few of them to "
                         "show its law; add larger runs",
                         rows_at(&report->experiment->rows, row)->name,
                         readable_bytes(round(law->fit.step)).text);
    }
}

static bool check_total(const struct model_report *report)
{
    const struct fit *total = &report->laws.items[ROW_TOTAL].fit;
    struct messages *messages = report->experiment->messages;
    for (size_t row = 0; row < report->laws.count; row++)
        if (!isfinite(report->laws.items[row].fit.predicted + report->laws.items[row].fit.high))
            return FAIL(messages,
                        "the prediction is too large to hold; bring --at nearer to the runs");
    warn_about_steps(report);
    if (total->error > POOR_FIT_ERROR)
        messages_add(messages, SEVERITY_WARNING,
                     "no formula fits the total well: a point that is left out is missed by %s; "
                     "repeat the runs, or leave out those that are too small to be typical",
                     readable_share(total->error).text);
    else if (total->high > WIDE_RANGE * total->low)
        messages_add(messages, SEVERITY_WARNING,
                     "the runs hardly decide the formula, so go by the range; repeat them, or add "
                     "some nearer to --at");
    return true;
}

bool model_report(const struct words *paths, const struct query *query, struct sink *sink,
                  struct messages *messages)
{
    struct experiment experiment;
    bool made =
        experiment_read(&experiment, paths, query, messages) && experiment_design(&experiment);
    if (made) {
        struct model_report report = {
            .experiment = &experiment, .laws = laws_find(&experiment), .sink = sink};
        made = check_total(&report) && write_table(&report);
        laws_free(&report.laws);
        pool_free(&report.pool);
    }
    experiment_free(&experiment);
    return made;
}
