#include "pprof/db/stored_runs.h"

#include <stdlib.h>

#include "pprof/db/entry.h"

static const char *const column_names[RUN_COLUMN_COUNT] = {
    "id",         "started", "program", "ranks", "wall_s", "mpi_s",
    "heap_bytes", "status",  "name",    "path",  "hosts",  "threads"};

struct loading {
    struct stored_runs *runs;
    struct db_task *task;
    struct conditions conditions;
    size_t seen;
    struct attributes facts; /* of one run */
    struct pool scratch;
};

static bool take_fact(void *state, const struct cell *cells, size_t count)
{
    struct loading *loading = state;
    (void)count;
    LIST_APPEND(loading->facts.pairs,
                (struct attribute){pool_printf(&loading->scratch, "%s", cell_string(&cells[0])),
                                   pool_printf(&loading->scratch, "%s", cell_string(&cells[1]))});
    return true;
}

static bool holds_text(enum run_column column)
{
    return column == RUN_STARTED || column == RUN_PROGRAM || column == RUN_STATUS ||
           column == RUN_NAME || column == RUN_PATH;
}

static void keep_run(struct loading *loading, const struct cell *cells)
{
    struct pool *pool = &loading->task->pool;
    struct stored_run run = {0};
    for (size_t i = 0; i < RUN_COLUMN_COUNT; i++)
        if ((cells[i].kind == CELL_TEXT) == holds_text(i))
            run.cells[i] = cell_kept(cells[i], pool);
    size_t count = 0;
    for (size_t i = 0; i < loading->facts.pairs.count; i++)
        count += parameter_name(loading->facts.pairs.items[i].key) != NULL;
    run.parameters.pairs.items = pool_allocate(pool, count, sizeof(struct attribute));
    for (size_t i = 0; i < loading->facts.pairs.count; i++) {
        const struct attribute *fact = &loading->facts.pairs.items[i];
        if (parameter_name(fact->key))
            run.parameters.pairs.items[run.parameters.pairs.count++] = (struct attribute){
                pool_printf(pool, "%s", fact->key), pool_printf(pool, "%s", fact->value)};
    }
    LIST_APPEND(loading->runs->list, run);
}

static bool take_run(void *state, const struct cell *cells, size_t count)
{
    struct loading *loading = state;
    loading->seen++;
    loading->facts.pairs.count = 0;
    for (size_t i = 0; i < count; i++)
        if (cells[i].kind != CELL_EMPTY)
            LIST_APPEND(
                loading->facts.pairs,
                (struct attribute){column_names[i], cells[i].kind == CELL_TEXT
                                                        ? cells[i].text
                                                        : pool_printf(&loading->scratch, "%.17g",
                                                                      cell_number(&cells[i]))});
    bool read = RUN_SQL(&loading->task->connection, "SELECT key, value FROM facts WHERE run = ?",
                        VALUES(cells[RUN_ID]), .read = take_fact, .state = loading);
    if (conditions_hold(&loading->conditions, &loading->facts))
        keep_run(loading, cells);
    pool_free(&loading->scratch);
    return read;
}

bool stored_runs_load(struct stored_runs *runs, struct db_task *task)
{
    *runs = (struct stored_runs){0};
    struct loading loading = {.runs = runs, .task = task};
    if (!conditions_parse(&loading.conditions, &task->query->comparison, &task->pool,
                          task->messages) ||
        !database_open_to_read(&task->connection))
        return false;
    const char *columns = column_names[0];
    for (size_t i = 1; i < RUN_COLUMN_COUNT; i++)
        columns = pool_printf(&task->pool, "%s, %s", columns, column_names[i]);
    RUN_SQL(&task->connection,
            pool_printf(&task->pool, "SELECT %s FROM runs ORDER BY started_ns, id", columns),
            .read = take_run, .state = &loading);
    free(loading.facts.pairs.items);
    if (loading.seen)
        conditions_check(&loading.conditions, task->messages);
    if (runs->list.count == 0)
        messages_add(task->messages, SEVERITY_NOTE, "%s holds no %s", task->connection.path,
                     loading.seen ? "such run" : "run yet");
    return !task->connection.failed;
}

bool stored_run_is_complete(const struct stored_run *run)
{
    return strcmp(cell_string(&run->cells[RUN_STATUS]), STATUS_TEXT_COMPLETE) == 0;
}

/* ?1 is the run, ?2 the name or NULL for all, and ?3 the counter. */
static const char *sql_for_value(struct db_task *task, size_t quantity, bool has_name,
                                 bool of_slowest_rank)
{
    static const char *const sums[] = {[QUANTITY_CALLS] = "calls",
                                       [QUANTITY_BYTES] = "bytes_sent + bytes_recv",
                                       [QUANTITY_SENT] = "bytes_sent",
                                       [QUANTITY_RECEIVED] = "bytes_recv",
                                       [QUANTITY_FILE_BYTES] = "io_bytes"};
    const char *kind = has_name && task->query->comparison.inclusive ? "incl" : "excl";
    const char *value, *from = "timers WHERE";
    if (quantity == QUANTITY_COUNTERS) {
        value = pool_printf(&task->pool, "sum(%s)", kind);
        from = "counters WHERE counter = ?3 COLLATE NOCASE AND";
    } else if (quantity == QUANTITY_HEAP) {
        value = "peak_bytes";
        from = "heap WHERE";
    } else if (quantity > QUANTITY_INCLUSIVE) {
        value = pool_printf(&task->pool,
                            "sum(1.0 * (%s)) / (SELECT ranks_read FROM runs WHERE id = ?1)",
                            sums[quantity]);
    } else {
        value = pool_printf(&task->pool, "%s%s_s", kind, of_slowest_rank ? "_max" : "");
    }
    return pool_printf(&task->pool, "SELECT %s, ?3 FROM %s run = ?1%s", value, from,
                       has_name ? " AND name = ?2" : "");
}

static bool find_counter(struct stored_runs *runs, struct db_task *task)
{
    const struct comparison_query *query = &task->query->comparison;
    struct first_row row = {&task->pool, NULL};
    RUN_SQL(&task->connection,
            "SELECT counter, unit FROM counters WHERE counter = ? COLLATE NOCASE",
            VALUES(text_cell(query->metric)), .read = keep_first_row, .state = &row);
    if (!row.cells)
        return FAIL(task->messages,
                    "no run in %s has a counter '%s'; other metrics are " BUILT_IN_METRICS,
                    task->connection.path, query->metric);
    runs->metric = (struct metric){
        QUANTITY_COUNTERS, strcmp(cell_string(&row.cells[1]), "s") == 0 ? UNIT_SECONDS : UNIT_COUNT,
        pool_printf(&task->pool, "%s%s", query->inclusive ? "inclusive " : "",
                    cell_string(&row.cells[0]))};
    return true;
}

struct name_search {
    struct suggestion suggestion;
    const char *longer; /* a name that holds the word */
    struct pool *pool;
};

static bool consider_name(void *state, const struct cell *cells, size_t count)
{
    struct name_search *search = state;
    (void)count;
    const char *name = pool_printf(search->pool, "%s", cell_string(cells));
    suggestion_consider(&search->suggestion, name);
    if (strcasestr(name, search->suggestion.word) &&
        (!search->longer || strlen(name) < strlen(search->longer)))
        search->longer = name;
    return true;
}

static bool explain_lack_of_values(const struct stored_runs *runs, struct db_task *task,
                                   const char *name)
{
    bool is_heap = runs->metric.quantity == QUANTITY_HEAP;
    struct name_search search = {.suggestion.word = name, .pool = &task->pool};
    if (name)
        RUN_SQL(&task->connection,
                is_heap ? "SELECT DISTINCT name FROM heap" : "SELECT DISTINCT name FROM timers",
                .read = consider_name, .state = &search);
    const char *best = search.suggestion.best ? search.suggestion.best : search.longer;
    if (best && strcmp(best, name) != 0)
        return FAIL(task->messages, "none of the runs has '%s'; did you mean '%s'?", name, best);
    return FAIL(task->messages, "none of the runs has the %s; %s", runs->subject,
                is_heap ? "the heap is recorded by `profrun --heap`"
                        : "`pprof db query 'SELECT DISTINCT name FROM timers'` lists the timers");
}

static void warn_if_throttled(const struct stored_runs *runs, struct db_task *task,
                              const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < runs->list.count; i++) {
        struct first_row row = {&task->pool, NULL};
        RUN_SQL(
            &task->connection,
            "SELECT 1 FROM timers WHERE run = ? AND name = ? AND groups GLOB '*|" THROTTLED_GROUP
            "'",
            VALUES(runs->list.items[i].cells[RUN_ID], text_cell(name)), .read = keep_first_row,
            .state = &row);
        count += row.cells != NULL;
    }
    if (count)
        messages_add(task->messages, SEVERITY_WARNING,
                     "%s was throttled in %zu run%s, where its later calls count as time of the "
                     "caller",
                     name, count, plural(count));
}

bool stored_runs_evaluate(struct stored_runs *runs, struct db_task *task, bool of_slowest_rank)
{
    const struct comparison_query *query = &task->query->comparison;
    if (!metric_query_is_valid(task->query, task->messages) ||
        !(metric_is_built_in(&runs->metric, query) || find_counter(runs, task)))
        return false;
    const char *name = task->word_count ? task->words[0] : NULL;
    size_t quantity = runs->metric.quantity;
    bool is_time = quantity <= QUANTITY_INCLUSIVE,
         is_column = !name && (is_time || quantity == QUANTITY_HEAP);
    runs->subject =
        pool_printf(&task->pool, "%s of %s", is_time && !name ? "time" : runs->metric.phrase,
                    name ? name : "the whole run");
    const char *sql = sql_for_value(task, quantity, name, of_slowest_rank);
    bool any = runs->list.count == 0;
    for (size_t i = 0; i < runs->list.count; i++) {
        struct stored_run *run = &runs->list.items[i];
        struct first_row row = {&task->pool, NULL};
        if (!is_column)
            RUN_SQL(&task->connection, sql,
                    VALUES(run->cells[RUN_ID], text_cell(name), text_cell(query->metric)),
                    .read = keep_first_row, .state = &row);
        struct cell value = row.cells ? row.cells[0] : EMPTY_CELL;
        if (is_column)
            value = run->cells[is_time ? RUN_WALL_S : RUN_HEAP_BYTES];
        if (value.kind != CELL_EMPTY)
            run->value = metric_cell(&runs->metric, cell_number(&value));
        any |= run->value.kind != CELL_EMPTY;
    }
    if (name)
        warn_if_throttled(runs, task, name);
    bool found = !task->connection.failed && (any || explain_lack_of_values(runs, task, name));
    connection_close(&task->connection);
    return found;
}
