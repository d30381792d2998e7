/* SQLite, loaded when it is needed. Values go in and come out as cells, and never as SQL text. */
#ifndef PPROF_DB_CONNECTION_H
#define PPROF_DB_CONNECTION_H

#include "pprof/analysis/table.h"

enum access {
    ACCESS_READ,
    ACCESS_WRITE, /* or read, if the file is write-protected */
    ACCESS_CREATE,
    ACCESS_SCRATCH /* an empty database in memory */
};

/* Start with the first two set. After an error, statements do nothing and are false. */
struct connection {
    const char *path;
    struct messages *messages;
    bool failed;
    struct sqlite3 *handle;
    struct map statements; /* prepared ones, by their text */
};

bool connection_open(struct connection *connection, enum access access);

/* Undoes a transaction that was not committed. */
void connection_close(struct connection *connection);

/* The texts last until it returns. False asks for no more rows. */
typedef bool row_reader(void *state, const struct cell *cells, size_t count);

struct request {
    const char *sql;
    const struct cell *values; /* for its parameters */
    size_t value_count;
    row_reader *read; /* or NULL */
    void *state;
};

bool connection_run(struct connection *connection, struct request request);

/* Several statements, with no parameters and no results. */
bool connection_run_script(struct connection *connection, const char *sql);

/* For a user's statement, which is refused if it would do anything but read this database. The
 * first row that `read` gets holds the names of the columns. */
bool connection_run_untrusted(struct connection *connection, struct request request);

#define VALUES(...)                                                                                \
    .values = (const struct cell[]){__VA_ARGS__},                                                  \
    .value_count = COUNT_OF(((const struct cell[]){__VA_ARGS__}))

#define RUN_SQL(connection, ...) connection_run(connection, (struct request){.sql = __VA_ARGS__})

/* Keeps the first row, with its texts in the pool. */
struct first_row {
    struct pool *pool;
    const struct cell *cells; /* NULL if there was none */
};

bool keep_first_row(void *first_row, const struct cell *cells, size_t count);
struct cell cell_kept(struct cell cell, struct pool *pool);

/* Any column of a file that was edited by hand may hold any type. */
static inline const char *cell_string(const struct cell *cell)
{
    return cell->kind == CELL_TEXT ? cell->text : "";
}

#endif
