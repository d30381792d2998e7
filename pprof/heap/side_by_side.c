/* `pprof heap A B`: several runs in one table, with a column of each measure for each run. */
#include <math.h>
#include <stdlib.h>

#include "pprof/heap/holders.h"
#include "pprof/heap/peaks.h"

#define MOST_RUNS 8
#define MOST_MEASURES 4
#define MOST_ROWS_UNASKED 12
#define MOST_RANKS_UNASKED 8

struct measure {
    const char *name, *title;
    enum unit unit;
    enum spare spare;
};

struct joined_row {
    const char *label, *owner;
    struct cell values[MOST_MEASURES][MOST_RUNS];
};

struct comparison {
    struct heap_run *runs;
    size_t count;
    struct map rows; /* to struct joined_row */
    size_t measure_count;
    struct table table;
};

/* Sorting by a measure goes by its highest value in any run. */
static void start_table(struct comparison *comparison, const char *label,
                        const struct measure *measures, size_t count)
{
    struct study *study = comparison->runs->study;
    const struct column first[] = {COLUMN(NULL, label, UNIT_TEXT, .label = true),
                                   COLUMN("owner", "Owner", UNIT_TEXT)};
    comparison->table = study_table(study, first, COUNT_OF(first));
    comparison->measure_count = count;
    for (const struct measure *measure = measures; measure < measures + count; measure++) {
        table_add_columns(&comparison->table,
                          &(struct column)COLUMN(measure->name, NULL, measure->unit), 1);
        for (size_t run = 0; run < comparison->count; run++) {
            const char *title = pool_printf(&study->pool, "%s\n%c", measure->title, 'A' + (int)run);
            table_add_columns(
                &comparison->table,
                &(struct column)COLUMN(NULL, title, measure->unit, .spare = measure->spare), 1);
        }
    }
}

static void join(struct comparison *comparison, size_t run, const void *key, size_t key_size,
                 const char *label, const char *owner, const uint64_t *values)
{
    struct joined_row *row = map_get(&comparison->rows, key, key_size);
    row->label = pool_copy(&comparison->table.pool, label, strlen(label));
    row->owner = owner;
    for (size_t i = 0; i < MOST_MEASURES; i++)
        row->values[i][run] = count_cell(values[i]);
}

static void flush_rows(struct comparison *comparison, const char *heading)
{
    struct table *table = &comparison->table;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct joined_row *row = map_value(&comparison->rows, i);
        TABLE_PUT(table, text_cell(row->label), text_cell(row->owner));
        for (size_t measure = 0; measure < comparison->measure_count; measure++) {
            double highest = 0;
            for (size_t run = 0; run < comparison->count; run++)
                if (row->values[measure][run].kind != CELL_EMPTY)
                    highest = fmax(highest, cell_number(&row->values[measure][run]));
            TABLE_PUT(table, real_cell(highest));
            table_put(table, row->values[measure], comparison->count);
        }
    }
    table_flush(table, heading);
    map_clear(&comparison->rows);
}

static bool compare_peaks(struct comparison *comparison, bool by_host)
{
    static const struct measure measures[] = {
        {"peak_bytes", "Peak", UNIT_BYTES, SPARE_NEVER},
        {"user_bytes", "User's", UNIT_BYTES, SPARE_LAST},
        {"mpi_bytes", "MPI's", UNIT_BYTES, SPARE_NEVER},
        {"allocs", "Allocs", UNIT_COUNT, SPARE_USEFUL},
    };
    start_table(comparison, by_host ? "Host" : "Rank", measures, COUNT_OF(measures));
    struct table *table = &comparison->table;
    if (!table_choose_order(table, NULL, comparison->runs->study->messages))
        return false;
    for (size_t index = 0; index < comparison->count; index++) {
        struct heap_run *run = &comparison->runs[index];
        struct peaks peaks = peaks_of(run, &table->pool);
        for (size_t i = 0; i < (by_host ? peaks.host_count : run->ranks.count); i++) {
            const struct peak *peak = by_host ? &peaks.hosts[i] : &peaks.ranks[i];
            const char *label = by_host ? study_host(run->study, peak->host)
                                        : pool_printf(&table->pool, "%u", run->ranks.items[i].rank);
            join(comparison, index, label, strlen(label), label, NULL,
                 (uint64_t[MOST_MEASURES]){peak->bytes, peak->user_bytes, peak->mpi_bytes,
                                           peak->usage.allocs});
        }
    }
    flush_rows(comparison, NULL);
    table_finish(table);
    return true;
}

/* Those of one rank, or of all if it is NULL. */
static void join_holders(struct comparison *comparison, enum heap_grouping grouping,
                         const struct heap_rank *wanted)
{
    const struct heap_query *query = &comparison->runs->study->query->heap;
    for (size_t index = 0; index < comparison->count; index++) {
        struct heap_run *run = &comparison->runs[index];
        struct holders holders;
        holders_init(&holders, run, grouping);
        for (size_t i = 0; i < run->ranks.count; i++)
            if (!wanted || run->ranks.items[i].rank == wanted->rank)
                holders_add_rank(&holders, &run->ranks.items[i]);
        for (size_t i = 0; i < holders.rows.count; i++) {
            const struct holder *holder = map_value(&holders.rows, i);
            const struct heap_usage *usage = &holder->usage;
            if (usage->allocs || usage->most_bytes)
                join(comparison, index, map_key(&holders.rows, i), holders.rows.entries[i].size,
                     holder->label, owner_name(holder->owner),
                     (uint64_t[MOST_MEASURES]){usage->allocs, usage->bytes,
                                               usage_in_focus(usage, query)});
        }
        holders_clear(&holders);
    }
}

static struct measure measure_in_focus(const struct heap_query *query)
{
    if (query->at.given)
        return (struct measure){"live_bytes", "Live then", UNIT_BYTES, SPARE_NEVER};
    if (query->leaks)
        return (struct measure){"leaked_bytes", "At the end", UNIT_BYTES, SPARE_NEVER};
    if (query->churn)
        return (struct measure){"short_lived", "Short-lived", UNIT_COUNT, SPARE_NEVER};
    return (struct measure){"peak_bytes", "At peak", UNIT_BYTES, SPARE_USEFUL};
}

static bool compare_holders(struct comparison *comparison, enum heap_grouping grouping)
{
    const struct heap_run *widest = heap_run_widest(comparison->runs, comparison->count);
    const struct query *query = widest->study->query;
    const struct measure measures[] = {{"allocs", "Allocs", UNIT_COUNT, SPARE_LAST},
                                       {"bytes", "Allocated", UNIT_BYTES, SPARE_NEVER},
                                       measure_in_focus(&query->heap)};
    const char *label = grouping == BY_PATH ? "Timer path" : "Site";
    start_table(comparison, grouping == BY_ROUTINE ? "Routine" : label, measures,
                COUNT_OF(measures));
    struct table *table = &comparison->table;
    bool by_bytes = grouping == BY_ROUTINE && measures[2].spare != SPARE_NEVER;
    if (!table_choose_order(table, measures[by_bytes ? 1 : 2].name, widest->study->messages))
        return false;
    if (!query->limit)
        table->limit = MOST_ROWS_UNASKED;
    bool adds_ranks =
        query->total || (widest->ranks.count > MOST_RANKS_UNASKED && !query->ranks.ranges.count);
    for (size_t i = 0; i < (adds_ranks ? 1 : widest->ranks.count); i++) {
        const struct heap_rank *rank = adds_ranks ? NULL : &widest->ranks.items[i];
        join_holders(comparison, grouping, rank);
        if (!query->limit && comparison->rows.count > table->limit)
            messages_add(widest->study->messages, SEVERITY_NOTE,
                         "smaller rows are left out; -n N gives more");
        flush_rows(comparison, rank ? pool_printf(&table->pool, "Rank %u", rank->rank)
                                    : "Total of all ranks, each at its own peak");
    }
    table_finish(table);
    return true;
}

static void name_runs(const struct comparison *comparison)
{
    static const struct column columns[] = {COLUMN(NULL, "", UNIT_TEXT),
                                            COLUMN(NULL, "", UNIT_TEXT, .label = true)};
    struct table table = study_table(comparison->runs->study, columns, COUNT_OF(columns));
    table.style = STYLE_HEADLESS;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct run *run = &comparison->runs[i].study->run;
        const char *command = run_fact(run, "command");
        TABLE_PUT(&table, text_cell(pool_printf(&table.pool, "%c:", 'A' + (int)i)),
                  text_cell(command ? pool_printf(&table.pool, "%s (%s)", run->folder, command)
                                    : run->folder));
    }
    table_finish(&table);
}

static bool compare(struct comparison *comparison)
{
    const struct query *query = comparison->runs->study->query;
    enum heap_grouping grouping = heap_grouping_of(query);
    name_runs(comparison);
    if (query->heap.over_time) {
        plot_over_time(comparison->runs, comparison->count);
        return true;
    }
    if (grouping >= BY_ROUTINE)
        return compare_holders(comparison, grouping);
    return compare_peaks(comparison, grouping == BY_HOST) &&
           (query->by || query->sort || query->summary_only ||
            compare_holders(comparison, BY_ROUTINE));
}

bool report_heaps_side_by_side(struct study *studies, size_t count)
{
    if (count < 2 || count > MOST_RUNS)
        return FAIL(studies->messages, "from 2 to %d runs fit side by side", MOST_RUNS);
    struct heap_run runs[MOST_RUNS] = {0};
    struct comparison comparison = {.runs = runs, .rows.value_size = sizeof(struct joined_row)};
    bool made = heap_query_is_valid(studies->query, studies->messages);
    for (; made && comparison.count < count; comparison.count++)
        made = heap_run_open(&runs[comparison.count], &studies[comparison.count]);
    made = made && compare(&comparison);
    for (size_t i = 0; i < comparison.count; i++) {
        if (studies->query->heap.leaks)
            heap_run_warn_about_leaks(&runs[i]);
        heap_run_close(&runs[i]);
    }
    return made;
}
