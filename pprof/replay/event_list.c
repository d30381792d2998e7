#include "pprof/replay/event_list.h"

#include <string.h>

#define ROWS_IN_A_BLOCK 4096

bool event_list_start(struct event_list *list, const char *first_time)
{
    struct study *study = list->inspection->study;
    list->queue.state = list;
    return table_choose_order(&list->table, study->query->reverse ? first_time : NULL,
                              study->messages);
}

/* Gives the kept rows' texts a new pool, so that those of the dropped rows can go. */
static void keep_first_rows(struct table *table)
{
    table_trim(table);
    struct pool pool = {0};
    for (struct cell *cell = table->cells.items; cell < table->cells.items + table->cells.count;
         cell++)
        if (cell->kind == CELL_TEXT)
            cell->text = pool_copy(&pool, cell->text, strlen(cell->text));
    pool_free(&table->pool);
    table->pool = pool;
}

void event_list_row_added(struct event_list *list)
{
    struct table *table = &list->table;
    if (list->queue.is_closed) {
        table->cells.count -= table->columns.count;
        return;
    }
    size_t rows = table_rows(table);
    if (table->sorted) {
        if (table->limit && rows / 2 > table->limit && rows > ROWS_IN_A_BLOCK)
            keep_first_rows(table);
        return;
    }
    list->queue.is_closed = table->rows_out + rows == table->limit;
    if (rows == ROWS_IN_A_BLOCK) {
        table_flush(table, table->rows_out ? NULL : list->heading);
        list->queue.is_closed |= sink_is_closed(table->sink);
    }
}

size_t event_list_finish(struct event_list *list)
{
    table_flush(&list->table, list->table.rows_out ? NULL : list->heading);
    return table_finish(&list->table);
}

size_t event_list_run(struct event_list *list, struct replay *replay)
{
    in_order_replay(&list->queue, replay);
    replay_explain(replay, list->inspection->study->messages);
    return event_list_finish(list);
}
