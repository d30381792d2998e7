/* `pprof db list` and `pprof db trend`: a row for each run, oldest first. */
#include <math.h>
#include <stdlib.h>

#include "pprof/db/stored_runs.h"

static struct cell parameters_cell(const struct stored_run *run, struct pool *pool)
{
    const char *text = facts_parameters(&run->parameters, NULL, pool);
    return text_cell(*text ? text : NULL);
}

/* People need to see only the exceptions. */
static struct cell status_cell(const struct stored_run *run, const struct db_task *task)
{
    return task->sink->for_people && stored_run_is_complete(run) ? EMPTY_CELL
                                                                 : run->cells[RUN_STATUS];
}

/* In the order of time, -n keeps the newest. Returns the number of the first run to show. */
static size_t first_shown(const struct stored_runs *runs, const struct query *query)
{
    bool keeps_end = query->limit && !query->sort && !query->reverse;
    return keeps_end && runs->list.count > query->limit ? runs->list.count - query->limit : 0;
}

static const struct column place_column = {.sort_key = "time", .ascending = true};

bool db_list(struct db_task *task)
{
    static const struct column columns[] = {
        COLUMN("id", "Id", UNIT_NUMBER, .ascending = true),
        COLUMN("name", "Run", UNIT_TEXT, .label = true),
        COLUMN("program", NULL, UNIT_TEXT),
        COLUMN("started", "Started", UNIT_TEXT, .spare = SPARE_USEFUL),
        COLUMN("ranks", "Ranks", UNIT_NUMBER, .ascending = true),
        COLUMN("hosts", "Hosts", UNIT_NUMBER, .ascending = true, .spare = SPARE_EXTRA),
        COLUMN("wall_s", "Time", UNIT_SECONDS),
        COLUMN("mpi_s", "In MPI", UNIT_SECONDS, .spare = SPARE_DETAIL),
        COLUMN("heap_bytes", "Heap", UNIT_BYTES, .spare = SPARE_DETAIL),
        COLUMN("status", "Status", UNIT_TEXT),
        COLUMN("params", "Parameters", UNIT_TEXT),
        COLUMN("path", NULL, UNIT_TEXT),
    };
    struct stored_runs runs;
    struct table table;
    bool listed = stored_runs_load(&runs, task);
    connection_close(&task->connection);
    if (listed) {
        table = db_table(task, columns, COUNT_OF(columns));
        table_add_columns(&table, &place_column, 1);
        listed = table_choose_order(&table, place_column.sort_key, task->messages);
    }
    for (size_t i = first_shown(&runs, task->query); listed && i < runs.list.count; i++) {
        const struct stored_run *run = &runs.list.items[i];
        const struct cell *cells = run->cells;
        TABLE_PUT(&table, cells[RUN_ID], cells[RUN_NAME], cells[RUN_PROGRAM], cells[RUN_STARTED],
                  cells[RUN_RANKS], cells[RUN_HOSTS], cells[RUN_WALL_S], cells[RUN_MPI_S],
                  cells[RUN_HEAP_BYTES], status_cell(run, task), parameters_cell(run, &table.pool),
                  cells[RUN_PATH], count_cell(i));
    }
    if (listed)
        table_finish(&table);
    free(runs.list.items);
    return listed;
}

/* A run is compared with the last complete one of the same program and size. */
static struct cell ratio_to_last(struct map *last_values, const struct stored_run *run,
                                 struct pool *pool)
{
    if (run->value.kind == CELL_EMPTY || !stored_run_is_complete(run))
        return EMPTY_CELL;
    const char *key = pool_printf(pool, "%.0f %s", cell_number(&run->cells[RUN_RANKS]),
                                  cell_string(&run->cells[RUN_PROGRAM]));
    double *last = map_get(last_values, key, strlen(key));
    struct cell ratio = ratio_cell(cell_number(&run->value), *last);
    *last = cell_number(&run->value);
    return ratio;
}

static bool write_trend(struct db_task *task, const struct stored_runs *runs)
{
    const struct column columns[] = {
        COLUMN("id", "Id", UNIT_NUMBER, .ascending = true),
        COLUMN("started", "Started", UNIT_TEXT, .spare = SPARE_USEFUL),
        COLUMN("ranks", "Ranks", UNIT_NUMBER, .ascending = true),
        COLUMN(pool_printf(&task->pool, "value%s", metric_suffix(&runs->metric)), "Value",
               runs->metric.unit, .sort_key = "value"),
        COLUMN(NULL, "", UNIT_BAR, .spare = SPARE_LAST),
        COLUMN("ratio", "To the\nlast", UNIT_RATIO),
        COLUMN("status", "Status", UNIT_TEXT),
        COLUMN("params", "Parameters", UNIT_TEXT),
        COLUMN("program", "Program", UNIT_TEXT, .label = true),
        COLUMN("name", NULL, UNIT_TEXT),
        place_column,
    };
    struct table table = db_table(task, columns, COUNT_OF(columns));
    if (!table_choose_order(&table, place_column.sort_key, task->messages))
        return false;
    size_t first = first_shown(runs, task->query);
    double largest = 0;
    for (size_t i = first; i < runs->list.count; i++)
        largest = fmax(largest, cell_number(&runs->list.items[i].value));
    struct map last_values = {.value_size = sizeof(double)};
    for (size_t i = 0; i < runs->list.count; i++) {
        const struct stored_run *run = &runs->list.items[i];
        struct cell ratio = ratio_to_last(&last_values, run, &table.pool);
        if (i >= first)
            TABLE_PUT(&table, run->cells[RUN_ID], run->cells[RUN_STARTED], run->cells[RUN_RANKS],
                      run->value, ratio_cell(cell_number(&run->value), largest), ratio,
                      status_cell(run, task), parameters_cell(run, &table.pool),
                      run->cells[RUN_PROGRAM], run->cells[RUN_NAME], count_cell(i));
    }
    map_clear(&last_values);
    table_flush(&table, pool_printf(&task->pool, "Trend: %s", runs->subject));
    table_finish(&table);
    return true;
}

bool db_trend(struct db_task *task)
{
    struct stored_runs runs;
    bool made = stored_runs_load(&runs, task) && stored_runs_evaluate(&runs, task, false) &&
                write_trend(task, &runs);
    free(runs.list.items);
    return made;
}
