/* Runs a report as pprof would, into a sink that keeps the cells. */
#include "lib/reader/table.h"

#include <math.h>
#include <stdlib.h>

#include "lib/reader/run.h"
#include "pprof/cmd/command.h"
#include "pprof/render/data.h"

struct profread_table {
    LIST(const char *) columns;
    LIST(struct cell) cells; /* row after row; no paths */
    struct pool pool;
};

struct collector {
    struct renderer renderer; /* first, so that a sink leads here */
    struct messages messages;
    profread_table *table;
    profread_run *run;
};

static struct cell kept_text(profread_table *kept, const char *text)
{
    return text_cell(pool_copy(&kept->pool, text, strlen(text)));
}

static void keep_columns(struct sink *sink, const struct table *table)
{
    profread_table *kept = ((struct collector *)sink)->table;
    if (kept->columns.count)
        return;
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].name)
            LIST_APPEND(kept->columns, kept_text(kept, table->columns.items[i].name).text);
}

static void keep_block(struct sink *sink, const struct table *table, const char *heading)
{
    (void)heading;
    profread_table *kept = ((struct collector *)sink)->table;
    keep_columns(sink, table);
    struct path_speller speller = path_speller_for_text(table);
    for (size_t i = 0; i < table->cells.count; i++) {
        struct cell cell = table->cells.items[i];
        if (!table->columns.items[i % table->columns.count].name)
            continue;
        if (cell.kind == CELL_TEXT)
            cell = kept_text(kept, cell.text);
        else if (cell.kind == CELL_PATH)
            cell = kept_text(kept, path_spell(&speller, cell.path));
        else if (cell.kind == CELL_COUNT && cell.count > INT64_MAX)
            cell = real_cell((double)cell.count);
        LIST_APPEND(kept->cells, cell);
    }
    path_speller_free(&speller);
}

/* The one that is at work. The guard lets in one thread at a time. */
static struct collector *collecting;

/* In place of pprof's, for the reports that open their runs themselves. */
void print_messages(struct messages *messages)
{
    reader_keep_warnings(collecting->run, messages);
    if (messages->texts[SEVERITY_ERROR].count)
        refuse_with(messages);
    messages_clear(messages);
}

/* Unlike pprof, it stores no symbols in the run. */
static bool make_of_one_run(struct command *command, struct collector *collector)
{
    struct study study = {.query = &command->query,
                          .sink = &collector->renderer.sink,
                          .messages = &collector->messages};
    bool made = study_open(&study, collector->run->path) &&
                report_make(command->report, &study, &collector->renderer);
    study_close(&study);
    return made;
}

static bool make_report(struct command *command, const char *name, struct collector *collector)
{
    struct messages *messages = &collector->messages;
    if (strcmp(command->report->name, name) != 0 || !*name)
        return FAIL(messages, "no report is called '%s'; `pprof --help` lists them", name);
    if (command->help || command->version)
        return FAIL(messages, "--help and --version give no table");
    if (command_takes_runs_singly(command))
        return make_of_one_run(command, collector);
    return command_make_reports(command, &collector->renderer) != EXIT_NO_REPORT;
}

static ssize_t discard(void *cookie, const char *bytes, size_t size)
{
    (void)cookie, (void)bytes;
    return (ssize_t)size;
}

static bool collect(const char *report, const char *const *words, struct collector *collector)
{
    LIST(char *) line = {0};
    LIST_APPEND(line, (char *)report);
    LIST_APPEND(line, (char *)collector->run->path);
    for (; words && *words; words++)
        LIST_APPEND(line, (char *)*words);
    LIST_APPEND(line, "--format=csv");

    struct command command = {0};
    struct renderer *renderer = &collector->renderer;
    *renderer = (struct renderer){
        .sink = {.block = keep_block, .end = keep_columns},
        .stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = discard}),
        .terminal = no_terminal(),
        .raw = true,
        .messages = &collector->messages,
    };
    if (!renderer->stream)
        out_of_memory();
    bool made = command_parse(&command, (int)line.count, line.items, &collector->messages) &&
                make_report(&command, report, collector);
    fclose(renderer->stream);
    buffer_free(&renderer->line);
    command_free(&command);
    free(line.items);
    return made;
}

profread_table *reader_make_table(profread_run *run, const char *report, const char *const *words)
{
    const struct report *known = report_called(report);
    if (known && known->is_action)
        return refuse("`pprof %s` is a command rather than a table, so run pprof for it", report);
    struct collector collector = {.table = allocate(1, sizeof *collector.table), .run = run};
    collecting = &collector;
    bool made = collect(report, words, &collector);
    print_messages(&collector.messages);
    collecting = NULL;
    if (made && collector.table->columns.count)
        return collector.table;
    reader_free_table(collector.table);
    return made ? refuse("`pprof %s` gives no table with these options", report) : NULL;
}

void reader_free_table(profread_table *table)
{
    if (!table)
        return;
    free(table->columns.items);
    free(table->cells.items);
    pool_free(&table->pool);
    free(table);
}

const char *reader_spell_cell(profread_table *table, size_t row, size_t column)
{
    struct cell *cell = &table->cells.items[row * table->columns.count + column];
    if (cell->kind != CELL_TEXT) {
        struct buffer text = {0};
        data_append_number(&text, cell);
        if (text.failed)
            out_of_memory();
        *cell = kept_text(table, buffer_text(&text));
        buffer_free(&text);
    }
    return cell->text;
}

struct request {
    profread_run *run;
    const char *report;
    const char *const *words;
};

static void *open_table(void *argument)
{
    const struct request *request = argument;
    return reader_make_table(request->run, request->report, request->words);
}

profread_table *profread_table_open(profread_run *run, const char *report, const char *const *extra)
{
    return run ? guarded(open_table, &(struct request){run, report ? report : "", extra})
               : refuse_null();
}

void profread_table_close(profread_table *table)
{
    reader_free_table(table);
}

size_t profread_column_count(const profread_table *table)
{
    return table ? table->columns.count : 0;
}

size_t profread_row_count(const profread_table *table)
{
    return table ? table->cells.count / table->columns.count : 0;
}

const char *profread_column_name(const profread_table *table, size_t column)
{
    return column < profread_column_count(table) ? table->columns.items[column] : NULL;
}

size_t profread_column(const profread_table *table, const char *name)
{
    for (size_t column = 0; name && column < profread_column_count(table); column++)
        if (strcmp(table->columns.items[column], name) == 0)
            return column;
    return SIZE_MAX;
}

static struct cell cell_at(const profread_table *table, size_t row, size_t column)
{
    if (row >= profread_row_count(table) || column >= profread_column_count(table))
        return EMPTY_CELL;
    return table->cells.items[row * table->columns.count + column];
}

int profread_cell_kind(const profread_table *table, size_t row, size_t column)
{
    static const enum profread_cell_kind kinds[] = {[CELL_EMPTY] = PROFREAD_EMPTY,
                                                    [CELL_TEXT] = PROFREAD_TEXT,
                                                    [CELL_COUNT] = PROFREAD_INTEGER,
                                                    [CELL_INTEGER] = PROFREAD_INTEGER,
                                                    [CELL_REAL] = PROFREAD_REAL};
    return (int)kinds[cell_at(table, row, column).kind];
}

const char *profread_cell_text(const profread_table *table, size_t row, size_t column)
{
    struct cell cell = cell_at(table, row, column);
    return cell.kind == CELL_TEXT ? cell.text : NULL;
}

int64_t profread_cell_integer(const profread_table *table, size_t row, size_t column)
{
    struct cell cell = cell_at(table, row, column);
    return cell.kind == CELL_COUNT || cell.kind == CELL_INTEGER ? cell.integer : 0;
}

double profread_cell_number(const profread_table *table, size_t row, size_t column)
{
    struct cell cell = cell_at(table, row, column);
    return cell.kind == CELL_EMPTY || cell.kind == CELL_TEXT ? NAN : cell_number(&cell);
}
