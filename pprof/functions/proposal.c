/* Proposes a selection file that leaves out the functions that are too short to time. */
#include "lib/format/function_rules.h"
#include "pprof/analysis/timers.h"
#include "pprof/functions/reports.h"
#include "pprof/model/functions.h"
#include "pprof/render/unicode.h"
#include "pprof/util/units.h"

#define USUAL_MIN_CALLS 10000
#define USUAL_BELOW_S 2e-6

enum {
    NAME,
    CALLS,
    PER_CALL,
    RULE
};

static const struct column columns[] = {
    [NAME] = COLUMN("name", NULL, UNIT_TEXT),
    [CALLS] = COLUMN("calls", NULL, UNIT_COUNT),
    [PER_CALL] = COLUMN("per_call_s", NULL, UNIT_SECONDS),
    [RULE] = COLUMN("rule", NULL, UNIT_TEXT),
};

struct limits {
    size_t calls;
    double below_s;
};

static const char *rule_for(const char *name, struct pool *pool)
{
    struct buffer pattern = {0};
    function_rules_quote(&pattern, name);
    const char *rule = pool_printf(pool, "exclude name %s", buffer_text(&pattern));
    buffer_free(&pattern);
    return rule;
}

static void put_tiny_functions(struct study *study, struct table *table, struct limits limits)
{
    struct timer_totals totals = {0};
    timer_totals_compute(&totals, study, PART_RANK);
    for (size_t i = 0; i < totals.sums.used.count; i++) {
        uint32_t name = totals.sums.used.items[i];
        const struct function_info *info = catalog_function(&study->run.catalog, name);
        const struct tally *tally = &totals.sums.rows.items[name];
        bool is_tiny = tally->calls >= limits.calls &&
                       tally->inclusive_s < limits.below_s * (double)tally->calls;
        const char *text = study_name(study, name)->text;
        if (info && (is_tiny || info->was_throttled))
            TABLE_PUT(table, text_cell(text), count_cell(tally->calls),
                      ratio_cell(tally->inclusive_s, (double)tally->calls),
                      text_cell(rule_for(text, &table->pool)));
    }
    timer_totals_free(&totals);
}

static void write_file(struct study *study, struct table *table, struct limits limits)
{
    struct buffer file = {0};
    buffer_printf(&file,
                  "# Functions that were throttled, or had %s calls or more of under %s.\n"
                  "# Save this, and give it to profrun or profcc as --select FILE.\n",
                  readable_count(limits.calls).text, readable_seconds(limits.below_s).text);
    table_trim(table);
    for (size_t row = 0; row < table_rows(table); row++) {
        unicode_append_safe(&file, table_cell(table, row, RULE)->text);
        buffer_printf(&file, "    # %s calls of %s\n",
                      readable_count(table_cell(table, row, CALLS)->count).text,
                      readable_seconds(cell_number(table_cell(table, row, PER_CALL))).text);
    }
    study->sink->verbatim(study->sink, NULL, buffer_text(&file));
    buffer_free(&file);
    table->cells.count = 0;
}

bool report_selection(struct study *study)
{
    if (!study_has_functions(study))
        return false;
    const struct functions_query *query = &study->query->functions;
    struct limits limits = {query->min_calls ? query->min_calls : USUAL_MIN_CALLS,
                            query->below.given ? query->below.value : USUAL_BELOW_S};
    struct table table = study_table(study, columns, COUNT_OF(columns));
    if (!table_choose_order(&table, "calls", study->messages))
        return false;
    put_tiny_functions(study, &table, limits);
    if (table_rows(&table) == 0)
        messages_add(
            study->messages, SEVERITY_NOTE,
            "no function is that short and that often called; see --below and --min-calls");
    const char *earlier = run_fact(&study->run, "setting.select");
    if (earlier && *earlier)
        messages_add(study->messages, SEVERITY_NOTE, "the run used %s; add these rules to it",
                     earlier);
    if (study->sink->verbatim)
        write_file(study, &table, limits);
    table_finish(&table);
    return true;
}
