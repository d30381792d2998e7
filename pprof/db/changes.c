/* `pprof db add` and `pprof db remove`. A run is read before the database is locked, and then
 * written in one transaction. */
#include <stdlib.h>
#include <unistd.h>

#include "pprof/compare/facts.h"
#include "pprof/compare/visit.h"
#include "pprof/db/db.h"
#include "pprof/db/entry.h"

static const struct column columns[] = {
    COLUMN("id", "Id", UNIT_NUMBER),
    COLUMN("result", "Result", UNIT_TEXT),
    COLUMN("run", "Run", UNIT_TEXT, .label = true),
};

enum stored_column {
    STORED_ID,
    STORED_STATUS,
    STORED_RANKS_READ,
    STORED_WALL_S,
    STORED_PATH
};

struct adding {
    struct db_task *task;
    struct conditions labels;
    struct table table;
};

/* NULL if it is not there. */
static const struct cell *find_stored(struct db_task *task, const struct entry *entry)
{
    struct first_row row = {&task->pool, NULL};
    RUN_SQL(&task->connection,
            "SELECT id, status, ranks_read, wall_s, path FROM runs WHERE identity = ?",
            VALUES(text_cell(entry->identity)), .read = keep_first_row, .state = &row);
    return row.cells;
}

static bool is_final(const struct cell *stored)
{
    return stored && strcmp(cell_string(&stored[STORED_STATUS]), STATUS_TEXT_COMPLETE) == 0;
}

/* So that an early copy of a run never replaces a later one. */
static bool is_further_on(const struct entry *entry, const struct cell *stored)
{
    if (is_final(stored) || strcmp(entry->status, STATUS_TEXT_COMPLETE) == 0)
        return !is_final(stored);
    const struct survey *survey = &entry->study->survey;
    double ranks = cell_number(&stored[STORED_RANKS_READ]),
           wall_s = cell_number(&stored[STORED_WALL_S]);
    if ((double)survey->rank_count != ranks)
        return (double)survey->rank_count > ranks;
    if (survey->whole.length_s.max != wall_s)
        return survey->whole.length_s.max > wall_s;
    return strcmp(entry->status, cell_string(&stored[STORED_STATUS])) != 0;
}

/* Whether any was new. */
static bool store_labels(struct adding *adding, struct cell id)
{
    struct connection *connection = &adding->task->connection;
    bool changed = false;
    for (size_t i = 0; i < adding->labels.count; i++) {
        struct cell key = text_cell(adding->labels.items[i].key),
                    value = text_cell(adding->labels.items[i].value);
        struct first_row same = {&adding->task->pool, NULL};
        RUN_SQL(connection, "SELECT 1 FROM facts WHERE run = ? AND key = ? AND value = ?",
                VALUES(id, key, value), .read = keep_first_row, .state = &same);
        if (!same.cells)
            changed = RUN_SQL(connection, "INSERT OR REPLACE INTO facts VALUES (?, ?, ?)",
                              VALUES(id, key, value));
    }
    return changed;
}

/* Within a transaction. Returns what became of the run. */
static const char *store(struct adding *adding, const struct entry *entry, struct cell *id)
{
    struct connection *connection = &adding->task->connection;
    const struct cell *stored = find_stored(adding->task, entry);
    const char *result = stored ? "unchanged" : "added";
    if (!stored) {
        RUN_SQL(connection, "INSERT INTO runs (identity) VALUES (?)",
                VALUES(text_cell(entry->identity)));
        if (!(stored = find_stored(adding->task, entry)))
            return result;
        entry_store(entry, connection, stored[STORED_ID]);
        store_labels(adding, stored[STORED_ID]);
    } else if (entry->status && is_further_on(entry, stored)) {
        entry_store(entry, connection, stored[STORED_ID]);
        result = "updated";
    } else if (access(cell_string(&stored[STORED_PATH]), F_OK) != 0) {
        RUN_SQL(connection, "UPDATE runs SET path = ? WHERE id = ?",
                VALUES(text_cell(entry->path), stored[STORED_ID]));
        result = "moved";
    }
    *id = stored[STORED_ID];
    return store_labels(adding, *id) ? "updated" : result;
}

/* Leaves a transaction open. A run that is stored whole need not be read again. */
static bool prepare(struct db_task *task, struct entry *entry)
{
    struct connection *connection = &task->connection;
    if (!connection->handle && !database_open_to_write(connection, true))
        return false;
    if (entry->identity) {
        if (!database_begin(connection) || is_final(find_stored(task, entry)))
            return !connection->failed;
        connection_run_script(connection, "ROLLBACK");
    }
    entry_measure(entry);
    return database_begin(connection);
}

static bool add_run(struct study *study, void *state)
{
    struct adding *adding = state;
    struct connection *connection = &adding->task->connection;
    struct entry entry;
    struct cell id = EMPTY_CELL;
    entry_open(&entry, study);
    const char *result = prepare(adding->task, &entry) ? store(adding, &entry, &id) : NULL;
    connection->failed |= !result;
    if (database_commit(connection)) {
        TABLE_PUT(&adding->table, id, text_cell(result), text_cell(study->run.folder));
        if (entry.status && strncmp(entry.status, "running", strlen("running")) == 0)
            messages_add(study->messages, SEVERITY_NOTE,
                         "%s is still running; add it again when it has ended", study->run.folder);
    }
    entry_close(&entry);
    return !connection->failed;
}

static bool parse_labels(struct adding *adding)
{
    struct db_task *task = adding->task;
    if (!conditions_parse(&adding->labels, &task->query->comparison, &task->pool, task->messages))
        return false;
    for (size_t i = 0; i < adding->labels.count; i++)
        if (strcmp(adding->labels.items[i].relation, "=") != 0)
            return FAIL(task->messages, "db add takes --param NAME=VALUE, to describe the runs");
    return true;
}

bool db_add(struct db_task *task)
{
    struct adding adding = {.task = task};
    struct words runs = {0};
    bool found = parse_labels(&adding), added = true;
    for (size_t i = 0; found && (i == 0 || i < task->word_count); i++)
        found = runs_add_all(&runs, task->word_count ? task->words[i] : ".", &task->pool,
                             task->messages);
    if (found) {
        adding.table = db_table(task, columns, COUNT_OF(columns));
        /* One unreadable run does not keep the others out. */
        for (size_t i = 0; i < runs.list.count && !task->connection.failed; i++)
            added &= visit_run(runs.list.items[i], task->query, task->messages, add_run, &adding);
        if (added || table_rows(&adding.table))
            table_finish(&adding.table);
        else
            free(adding.table.columns.items);
    }
    free(runs.list.items);
    return found && added;
}

static bool remove_run(struct db_task *task, const char *word, struct cell *row)
{
    struct connection *connection = &task->connection;
    struct first_row run = {&task->pool, NULL};
    RUN_SQL(connection, "SELECT id, name FROM runs WHERE id = ?", VALUES(text_cell(word)),
            .read = keep_first_row, .state = &run);
    if (!run.cells)
        return FAIL(
            task->messages,
            "%s has no run with the id '%s', so nothing was removed; `pprof db list` shows the ids",
            connection->path, word);
    struct cell id = run.cells[0];
    memcpy(row, (const struct cell[]){id, text_cell("removed"), run.cells[1]},
           COUNT_OF(columns) * sizeof *row);
    return database_clear_values(connection, id) &&
           RUN_SQL(connection, "DELETE FROM facts WHERE run = ?", VALUES(id)) &&
           RUN_SQL(connection, "DELETE FROM runs WHERE id = ?", VALUES(id));
}

bool db_remove(struct db_task *task)
{
    if (task->word_count == 0)
        return FAIL(task->messages, "db remove takes the ids of runs, which `pprof db list` shows");
    struct cell *cells =
        pool_allocate(&task->pool, task->word_count * COUNT_OF(columns), sizeof *cells);
    bool removed =
        database_open_to_write(&task->connection, false) && database_begin(&task->connection);
    for (size_t i = 0; removed && i < task->word_count; i++)
        removed = remove_run(task, task->words[i], &cells[i * COUNT_OF(columns)]);
    if (!removed || !database_commit(&task->connection))
        return false;
    struct table table = db_table(task, columns, COUNT_OF(columns));
    table_put(&table, cells, task->word_count * COUNT_OF(columns));
    table_finish(&table);
    return true;
}
