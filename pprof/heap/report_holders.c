/* `pprof heap --by routine`, and by site, stack and path. */
#include <stdlib.h>

#include "pprof/heap/holders.h"
#include "pprof/util/order.h"
#include "pprof/util/units.h"

/* For people. */
#define MOST_ROWS_UNASKED 12
#define MOST_CALLERS_OF_A_SITE 4

static const struct column site_columns[] = {
    COLUMN("function", NULL, UNIT_TEXT),
    COLUMN("file", NULL, UNIT_TEXT),
    COLUMN("line", NULL, UNIT_NUMBER, .ascending = true),
};

static const struct column site_details[] = {
    COLUMN("routine", NULL, UNIT_TEXT),
    COLUMN("module", NULL, UNIT_TEXT),
    COLUMN("stacks", NULL, UNIT_COUNT),
    COLUMN("stack", NULL, UNIT_TEXT),
};

struct holder_report {
    struct holders holders;
    const struct query *query;
    struct table table;
    bool has_stacks, for_people;
    size_t rows_left_out;
};

static void add_columns(struct holder_report *report, bool all_exited)
{
    static const char *const titles[] = {[BY_ROUTINE] = "Routine",
                                         [BY_SITE] = "Site",
                                         [BY_STACK] = "Site",
                                         [BY_PATH] = "Timer path"};
    const struct heap_query *query = &report->query->heap;
    enum heap_grouping grouping = report->holders.grouping;
    const struct column columns[] = {
        COLUMN("owner", "Owner", UNIT_TEXT),
        COLUMN("allocs", "Allocs", UNIT_COUNT, .spare = SPARE_LAST),
        COLUMN("bytes", "Allocated", UNIT_BYTES,
               .spare = report->has_stacks ? SPARE_USEFUL : SPARE_NEVER),
        COLUMN("peak_bytes", "At the\npeak", UNIT_BYTES),
        COLUMN("leaked_bytes", all_exited ? "Leaked" : "Live at\nthe end", UNIT_BYTES,
               .spare = query->leaks ? SPARE_NEVER : SPARE_USEFUL),
        COLUMN("leaked_blocks", query->leaks ? "Blocks" : NULL, UNIT_COUNT),
        COLUMN("short_lived", "Short-\nlived", UNIT_COUNT,
               .spare = query->churn ? SPARE_NEVER : SPARE_DETAIL),
        COLUMN("mapped_bytes", "Mapped", UNIT_BYTES, .spare = SPARE_EXTRA),
        COLUMN(query->at.given ? "live_bytes" : NULL, query->at.given ? "Live\nthen" : NULL,
               UNIT_BYTES),
    };
    struct table *table = &report->table;
    if (report->has_stacks)
        table_add_columns(table, site_columns, COUNT_OF(site_columns));
    else
        table_add_columns(
            table, &(struct column)COLUMN(grouping == BY_PATH ? "path" : "name", NULL, UNIT_TEXT),
            1);
    table_add_columns(table, columns, COUNT_OF(columns));
    if (report->has_stacks)
        table_add_columns(table, site_details, COUNT_OF(site_details));
    /* The last column, which no format shows, leads back from a sorted row to its holder. */
    const struct column last[] = {COLUMN(NULL, titles[grouping], UNIT_TEXT, .label = true),
                                  COLUMN(NULL, NULL, UNIT_NUMBER)};
    table_add_columns(table, last, COUNT_OF(last));
}

static const char *usual_order(const struct holder_report *report)
{
    const struct heap_query *query = &report->query->heap;
    if (query->at.given)
        return "live_bytes";
    if (query->leaks || query->churn)
        return query->leaks ? "leaked_bytes" : "short_lived";
    return report->holders.grouping == BY_ROUTINE ? "bytes" : "peak_bytes";
}

/* An MPI routine and its call together are too long for a narrow terminal. */
static bool has_line_for_call(const struct holder_report *report, const struct holder *holder)
{
    return report->holders.grouping == BY_SITE && holder->place.routine;
}

static void put_holder(struct holder_report *report, struct cell rank, size_t row)
{
    const struct holder *holder = map_value(&report->holders.rows, row);
    const struct source_frame *frame = holder->place.place.frame;
    const struct heap_usage *usage = &holder->usage;
    struct table *table = &report->table;
    TABLE_PUT(table, rank);
    if (report->has_stacks)
        TABLE_PUT(table, text_cell(frame->function), text_cell(*frame->file ? frame->file : NULL),
                  frame->line ? count_cell(frame->line) : EMPTY_CELL);
    else if (holder->path)
        TABLE_PUT(table, {.kind = CELL_PATH, .path = holder->path});
    else
        TABLE_PUT(table, text_cell(holder->name));
    TABLE_PUT(
        table, text_cell(owner_name(holder->owner)), count_cell(usage->allocs),
        count_cell(usage->bytes), count_cell(usage->peak_bytes), count_cell(usage->live_bytes),
        count_cell(usage->live_blocks), count_cell(usage->short_lived),
        usage->mapped_bytes || !report->for_people ? count_cell(usage->mapped_bytes) : EMPTY_CELL,
        count_cell(usage->chosen_bytes));
    if (report->has_stacks)
        TABLE_PUT(table, text_cell(holder->place.routine), text_cell(holder->place.place.module),
                  count_cell(holder->stack_count),
                  text_cell(report->for_people
                                ? NULL
                                : holder_stack_text(report->holders.run, holder, &table->pool)));
    TABLE_PUT(table,
              text_cell(has_line_for_call(report, holder) ? holder->place.routine : holder->label),
              count_cell(row));
}

static void put_remark(struct table *table, const char *text)
{
    for (size_t i = 2; i < table->columns.count; i++)
        TABLE_PUT(table, EMPTY_CELL);
    TABLE_PUT(table, text_cell(pool_printf(&table->pool, "  %s", text)), EMPTY_CELL);
}

/* A site shows a few callers, and a stack all of its frames. */
static void put_frames(struct holder_report *report, const struct holder *holder)
{
    struct table *table = &report->table;
    struct source_frames frames =
        frames_of_stack(report->holders.run, holder->stack, holder->owner);
    bool shows_all = report->holders.grouping == BY_STACK;
    size_t shown = 0;
    if (has_line_for_call(report, holder)) {
        struct heap_place call = {.place = holder->place.place};
        put_remark(table,
                   pool_printf(&table->pool, "from %s", heap_place_text(&call, &table->pool)));
    }
    for (size_t i = shows_all ? 0 : frames.first_caller;
         i < frames.list.count && (shows_all || shown < MOST_CALLERS_OF_A_SITE); i++, shown++) {
        struct heap_place place = {.place.frame = frames.list.items[i]};
        put_remark(table, pool_printf(&table->pool, "%s %s", i ? "from" : "at  ",
                                      heap_place_text(&place, &table->pool)));
    }
    if (!shows_all && shown && holder->stack_count > 1)
        put_remark(table,
                   pool_printf(&table->pool, "(the main one of %zu stacks)", holder->stack_count));
    free(frames.list.items);
}

/* Makes the rows again with their frames below them, and flushes them in that order. */
static void flush_with_frames(struct holder_report *report, const char *heading)
{
    struct table *table = &report->table;
    table_trim(table);
    size_t rows = table_rows(table), width = table->columns.count;
    struct cell *cells = pool_allocate(&table->pool, rows * width, sizeof *cells);
    if (rows)
        memcpy(cells, table->cells.items, rows * width * sizeof *cells);
    table->cells.count = 0;
    for (size_t row = 0; row < rows; row++) {
        table_put(table, &cells[row * width], width);
        put_frames(report, map_value(&report->holders.rows, cells[(row + 1) * width - 1].count));
    }
    size_t limit = table->limit;
    table->sorted = false;
    table->limit = 0;
    table_flush(table, heading);
    table->sorted = true;
    table->limit = limit;
}

static const struct heap_usage *usage_at(const struct map *rows, size_t row)
{
    return &((const struct holder *)map_value(rows, row))->usage;
}

static int most_bytes_first(size_t a, size_t b, const void *rows)
{
    return largest_first((double)usage_at(rows, a)->bytes, (double)usage_at(rows, b)->bytes);
}

static void emit(struct holder_report *report, struct cell rank, const char *heading)
{
    const struct heap_query *query = &report->query->heap;
    const struct map *rows = &report->holders.rows;
    /* Rows that tie in the sort column keep this order. */
    size_t *order = order_by(most_bytes_first, rows, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        if (!(query->leaks || query->churn) || usage_in_focus(usage_at(rows, order[i]), query))
            put_holder(report, rank, order[i]);
    free(order);
    size_t count = table_rows(&report->table);
    if (report->table.limit && count > report->table.limit)
        report->rows_left_out += count - report->table.limit;
    if (report->for_people && report->has_stacks)
        flush_with_frames(report, heading);
    else
        table_flush(&report->table, heading);
    holders_clear(&report->holders);
}

static void emit_rank(struct holder_report *report, const struct heap_rank *rank)
{
    struct holders *holders = &report->holders;
    struct pool *pool = &report->table.pool;
    const char *heading = pool_printf(
        pool, "%s: peak of %s at %s", heading_of_rank(holders->run, rank, pool),
        readable_bytes((double)holders->peak_bytes).text, readable_seconds(holders->peak_s).text);
    emit(report, count_cell(rank->rank), heading);
}

bool report_holders(struct heap_run *run)
{
    static const struct column rank_column = COLUMN("rank", NULL, UNIT_NUMBER, .ascending = true);
    struct study *study = run->study;
    const struct query *query = study->query;
    enum heap_grouping grouping = heap_grouping_of(query);
    struct holder_report report = {.query = query,
                                   .table = study_table(study, &rank_column, 1),
                                   .has_stacks = grouping == BY_SITE || grouping == BY_STACK,
                                   .for_people = study->sink->for_people};
    holders_init(&report.holders, run, grouping);
    bool all_exited = true;
    for (size_t i = 0; i < run->ranks.count; i++)
        all_exited &= run->ranks.items[i].process.status == STATUS_COMPLETE;
    add_columns(&report, all_exited);
    if (!table_choose_order(&report.table, usual_order(&report), study->messages))
        return false;
    if (report.for_people && !query->limit)
        report.table.limit = MOST_ROWS_UNASKED;

    for (size_t i = 0; i < run->ranks.count; i++) {
        holders_add_rank(&report.holders, &run->ranks.items[i]);
        if (!query->total)
            emit_rank(&report, &run->ranks.items[i]);
    }
    if (query->total)
        emit(&report, EMPTY_CELL,
             pool_printf(&study->pool, "Total of %zu rank%s, each at its own peak",
                         run->ranks.count, plural(run->ranks.count)));
    if (table_finish(&report.table) == 0)
        messages_add(study->messages, SEVERITY_NOTE, "no such blocks were recorded");
    if (report.rows_left_out && !query->limit)
        messages_add(study->messages, SEVERITY_NOTE,
                     "%zu smaller row%s left out; -n N or --format csv gives more",
                     report.rows_left_out, report.rows_left_out == 1 ? " is" : "s are");
    return true;
}
