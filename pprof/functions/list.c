/* Which functions were timed, which were switched off, and which had to be skipped. */
#include "lib/base/files.h"
#include "pprof/analysis/timers.h"
#include "pprof/functions/reports.h"
#include "pprof/model/functions.h"

static const struct column columns[] = {
    COLUMN("name", "Function", UNIT_TEXT, .label = true),
    COLUMN("state", "State", UNIT_TEXT),
    COLUMN("calls", "Calls", UNIT_COUNT),
    COLUMN("incl_s", "Inclusive", UNIT_SECONDS),
    COLUMN("per_call_s", "Per call", UNIT_SECONDS, .spare = SPARE_USEFUL),
    COLUMN("file", NULL, UNIT_TEXT),
    COLUMN("line", NULL, UNIT_NUMBER),
    COLUMN("library", NULL, UNIT_TEXT),
    COLUMN("reason", NULL, UNIT_TEXT),
    COLUMN(NULL, "Where", UNIT_TEXT, .spare = SPARE_DETAIL),
};

static const struct column skipped_columns[] = {
    COLUMN("name", "Not timed", UNIT_TEXT, .label = true),
    COLUMN("reason", "Because", UNIT_TEXT),
    COLUMN(NULL, "Where", UNIT_TEXT, .spare = SPARE_DETAIL),
};

bool study_has_functions(struct study *study)
{
    study_survey(study);
    return study->run.catalog.functions.count > 0 ||
           FAIL(study->messages,
                "%s has no automatic timers; run with `profrun --functions`, or build with "
                "`profcc --functions`",
                study->run.folder);
}

static struct cell unless_empty(const char *text)
{
    return text_cell(*text ? text : NULL);
}

static struct cell where(const struct function_info *info, struct pool *pool)
{
    if (!info->line)
        return text_cell(*info->file ? info->file : info->library);
    return text_cell(pool_printf(pool, "%s:%u", base_name(info->file), info->line));
}

static void put(struct table *table, const char *name, const struct function_info *info,
                const struct tally *tally)
{
    const char *state = !info->was_timed      ? "skipped"
                        : info->was_throttled ? "throttled"
                        : *info->reason       ? "partly"
                                              : "timed";
    TABLE_PUT(table, text_cell(name), text_cell(state));
    if (tally)
        TABLE_PUT(table, count_cell(tally->calls), real_cell(tally->inclusive_s),
                  ratio_cell(tally->inclusive_s, (double)tally->calls));
    else
        TABLE_PUT(table, EMPTY_CELL, EMPTY_CELL, EMPTY_CELL);
    TABLE_PUT(table, unless_empty(info->file), info->line ? count_cell(info->line) : EMPTY_CELL,
              unless_empty(info->library), unless_empty(info->reason), where(info, &table->pool));
}

static void put_timed(struct study *study, struct table *table)
{
    struct timer_totals totals = {0};
    timer_totals_compute(&totals, study, PART_RANK);
    for (size_t i = 0; i < totals.sums.used.count; i++) {
        uint32_t name = totals.sums.used.items[i];
        const struct function_info *info = catalog_function(&study->run.catalog, name);
        if (info)
            put(table, study_name(study, name)->text, info, &totals.sums.rows.items[name]);
    }
    timer_totals_free(&totals);
}

/* For people they are a table of their own, which has room for the reasons. */
static void show_skipped(struct study *study)
{
    const struct map *functions = &study->run.catalog.functions;
    struct table table = study_table(study, skipped_columns, COUNT_OF(skipped_columns));
    table.sorted = true;
    for (size_t i = 0; i < functions->count; i++) {
        const struct function_info *info = map_value(functions, i);
        if (*info->reason)
            TABLE_PUT(&table, text_cell(map_key(functions, i)), text_cell(info->reason),
                      where(info, &table.pool));
    }
    table.limit = study->query->limit;
    if (table_finish(&table) == 0 && study->query->functions.skipped)
        messages_add(study->messages, SEVERITY_NOTE, "no function was skipped");
}

bool report_functions(struct study *study)
{
    if (!study_has_functions(study))
        return false;
    const struct map *functions = &study->run.catalog.functions;
    struct table table = study_table(study, columns, COUNT_OF(columns));
    if (!table_choose_order(&table, "incl_s", study->messages))
        return false;
    bool only_skipped = study->query->functions.skipped;
    if (!only_skipped)
        put_timed(study, &table);
    for (size_t i = 0; !study->sink->for_people && i < functions->count; i++) {
        const struct function_info *info = map_value(functions, i);
        if (only_skipped ? *info->reason != '\0' : !info->was_timed)
            put(&table, map_key(functions, i), info, NULL);
    }
    table_finish(&table);
    if (study->sink->for_people)
        show_skipped(study);
    return true;
}
