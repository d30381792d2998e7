/* `pprof critical`: the ranks and call paths that the run's time depends on. */
#include <stdlib.h>

#include "pprof/replay/critical.h"
#include "pprof/replay/places.h"
#include "pprof/util/units.h"

#define RANKS_SHOWN 8

struct view {
    bool has_rank, has_path;
};

struct row {
    trace_time time;
    struct rank_set ranks;
};

struct critical_report {
    struct inspection *inspection;
    struct critical_path path;
    struct call_paths paths;
};

static const struct column rank_column = COLUMN("rank", "Rank", UNIT_NUMBER, .ascending = true);
static const struct column path_columns[] = {COLUMN("path", NULL, UNIT_TEXT, .names_timer = true),
                                             COLUMN(NULL, "Where", UNIT_TEXT, .label = true)};
static const struct column time_columns[] = {
    COLUMN("time_s", "Time", UNIT_SECONDS),
    COLUMN("share", "Share", UNIT_SHARE),
    COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_EXTRA),
};
static const struct column ranks_column = COLUMN("ranks", "Ranks", UNIT_TEXT);

static bool start_table(struct study *study, struct view view, struct table *table)
{
    *table = study_table(study, &rank_column, view.has_rank);
    if (view.has_path)
        table_add_columns(table, path_columns, COUNT_OF(path_columns));
    table_add_columns(table, time_columns, COUNT_OF(time_columns));
    if (!view.has_rank)
        table_add_columns(table, &ranks_column, 1);
    return table_choose_order(table, "time_s", study->messages);
}

static uint32_t path_of(struct critical_report *report, const struct ledger_key *key)
{
    if (key->second == NODE_UNTRACED)
        return call_path_called(&report->paths, "(not traced)");
    if (key->second == NODE_FLUSHING)
        return call_path_called(&report->paths, "(writing the trace)");
    return call_path_of(&report->paths, (uint32_t)key->first, (uint32_t)key->second);
}

static struct ledger rows_of(struct critical_report *report, struct view view)
{
    struct ledger rows = {.value_size = sizeof(struct row)};
    void **times = ledger_sorted(&report->path.times);
    for (size_t i = 0; i < report->path.times.count; i++) {
        const struct ledger_key *key = ledger_key_of(times[i]);
        uint32_t rank = inspected_thread(report->inspection, (uint32_t)key->first)->rank;
        if (!scope_has_rank(&report->inspection->scope, rank))
            continue;
        struct row *row =
            ledger_get(&rows, &(struct ledger_key){view.has_rank ? rank : 0,
                                                   view.has_path ? path_of(report, key) : 0, 0});
        row->time += *(const trace_time *)times[i];
        rank_set_add(&row->ranks, rank, rank);
    }
    free(times);
    return rows;
}

static void fill_table(struct critical_report *report, struct view view, struct table *table)
{
    struct ledger rows = rows_of(report, view);
    void **sorted = ledger_sorted(&rows);
    for (size_t i = 0; i < rows.count; i++) {
        struct row *row = sorted[i];
        const struct ledger_key *key = ledger_key_of(row);
        struct cell share =
            ratio_cell((double)row->time, (double)(report->path.end - report->path.start));
        if (view.has_rank)
            TABLE_PUT(table, count_cell(key->first));
        if (view.has_path)
            TABLE_PUT(table, call_path_cell(&report->paths, (uint32_t)key->second),
                      call_path_phrase(&report->paths, table, (uint32_t)key->second, NO_INDEX));
        TABLE_PUT(table, time_cell(row->time), share, share);
        if (!view.has_rank)
            TABLE_PUT(table, ranks_cell(table, &row->ranks));
        /* Rows of ranks and paths come in rank order, as in other reports. */
        if (view.has_rank && view.has_path &&
            (i + 1 == rows.count || ledger_key_of(sorted[i + 1])->first != key->first))
            table_flush(table, NULL);
        rank_set_free(&row->ranks);
    }
    free(sorted);
    ledger_clear(&rows);
}

static const char *headline(const struct critical_report *report)
{
    const struct critical_path *path = &report->path;
    return pool_printf(
        &report->inspection->study->pool, "Critical path: %s from %.6f s on, with %s hop%s",
        readable_seconds((double)(path->end - path->start) / 1e9).text, (double)path->start / 1e9,
        readable_count(path->hops).text, plural(path->hops));
}

static void show_ranks_beside(struct critical_report *report)
{
    struct study *study = report->inspection->study;
    const struct query *query = study->query;
    study->query = &(struct query){.by = NULL};
    struct table table;
    if (start_table(study, (struct view){.has_rank = true}, &table)) {
        fill_table(report, (struct view){.has_rank = true}, &table);
        ranking_finish(study, &table, "By rank", RANKS_SHOWN);
    }
    study->query = query;
}

static bool find_path(struct inspection *inspection)
{
    struct study *study = inspection->study;
    bool is_overview = study->sink->for_people && !study->query->by;
    struct view view = {.has_rank = !is_overview && !is_by(inspection->study->query, "path"),
                        .has_path = !is_by(inspection->study->query, "rank")};
    struct table table;
    if (!start_table(study, view, &table))
        return false;
    struct critical_report report = {.inspection = inspection, .paths.inspection = inspection};
    struct replay replay = inspection_replay(inspection, NULL);
    bool found = critical_path_find(&report.path, &replay, study->messages);
    if (found) {
        fill_table(&report, view, &table);
        ranking_finish(study, &table, headline(&report), is_overview ? USUAL_RANKING : 0);
        if (is_overview)
            show_ranks_beside(&report);
        replay_explain(&replay, study->messages);
        if (report.path.start == report.path.end)
            messages_add(study->messages, SEVERITY_NOTE, "the window ends before MPI_Init does");
    } else {
        free(table.columns.items);
    }
    call_paths_free(&report.paths);
    ledger_clear(&report.path.times);
    return found;
}

bool report_critical(struct study *study)
{
    return inspect(study, find_path);
}
