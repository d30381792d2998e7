/* `pprof db query`: the rows of the user's own SQL. */
#include <stdio.h>
#include <stdlib.h>

#include "pprof/compare/facts.h"
#include "pprof/db/db.h"

#define ROWS_IN_A_BLOCK 10000

static const char list_of_tables[] =
    "SELECT t.name AS 'table', group_concat(c.name, ', ') AS columns"
    " FROM sqlite_master t, pragma_table_info(t.name) c"
    " WHERE t.type IN ('table', 'view') AND t.name NOT LIKE 'sqlite%' GROUP BY t.rowid";

struct answer {
    struct db_task *task;
    struct table table;
};

static bool take_row(void *state, const struct cell *cells, size_t count)
{
    struct answer *answer = state;
    struct table *table = &answer->table;
    bool is_heading = table->columns.count == 0;
    for (size_t i = 0; i < count; i++) {
        if (is_heading) {
            const char *name = pool_printf(&answer->task->pool, "%s", cell_string(&cells[i]));
            table_add_columns(table, &(struct column)COLUMN(name, name, UNIT_NUMBER), 1);
            continue;
        }
        struct column *column = &table->columns.items[i];
        if (cells[i].kind == CELL_TEXT) {
            column->label = i + 1 == count;
            column->unit = column->label ? UNIT_PROSE : UNIT_TEXT;
        }
        TABLE_PUT(table, cell_kept(cells[i], &table->pool));
    }
    if (!is_heading && table_rows(table) == ROWS_IN_A_BLOCK)
        table_flush(table, NULL);
    return !sink_is_closed(table->sink);
}

/* SQLite would hold any number to be less than any text. */
static struct cell value_of_word(const char *word)
{
    double number;
    char spelt[32];
    if (!parse_number(word, &number))
        return text_cell(word);
    long long whole = strtoll(word, NULL, 10);
    snprintf(spelt, sizeof spelt, "%lld", whole);
    if (strcmp(spelt, word) == 0)
        return integer_cell(whole);
    snprintf(spelt, sizeof spelt, "%.15g", number);
    return strcmp(spelt, word) == 0 ? real_cell(number) : text_cell(word);
}

bool db_query(struct db_task *task)
{
    size_t count = task->word_count ? task->word_count - 1 : 0;
    struct cell *values = pool_allocate(&task->pool, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = value_of_word(task->words[i + 1]);
    struct answer answer = {task, db_table(task, NULL, 0)};
    struct request request = {task->word_count ? task->words[0] : list_of_tables, values, count,
                              take_row, &answer};
    bool answered = database_open_to_read(&task->connection) &&
                    connection_run_untrusted(&task->connection, request);
    connection_close(&task->connection);
    if (answer.table.columns.count && table_finish(&answer.table) == 0 && task->sink->for_people)
        messages_add(task->messages, SEVERITY_NOTE, "the statement gave no rows");
    return answered;
}
