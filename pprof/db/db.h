/* The commands of `pprof db`. Each fails with an error. */
#ifndef PPROF_DB_DB_H
#define PPROF_DB_DB_H

#include "pprof/db/schema.h"

struct db_task {
    const char *const *words; /* after the command's name */
    size_t word_count;
    const struct query *query;
    struct sink *sink;
    struct messages *messages;
    struct connection connection; /* yet to be opened */
    struct pool pool;
};

bool db_add(struct db_task *task);
bool db_remove(struct db_task *task);
bool db_list(struct db_task *task);
bool db_trend(struct db_task *task);
bool db_scaling(struct db_task *task);
bool db_query(struct db_task *task);

static inline struct table db_table(struct db_task *task, const struct column *columns,
                                    size_t count)
{
    struct table table = {.sink = task->sink, .query = task->query};
    table_add_columns(&table, columns, count);
    return table;
}

#endif
