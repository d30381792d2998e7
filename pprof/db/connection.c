#include "pprof/db/connection.h"

#include "config.h"

struct cell cell_kept(struct cell cell, struct pool *pool)
{
    return cell.kind == CELL_TEXT ? text_cell(pool_copy(pool, cell.text, strlen(cell.text))) : cell;
}

bool keep_first_row(void *first_row, const struct cell *cells, size_t count)
{
    struct first_row *row = first_row;
    struct cell *kept = pool_allocate(row->pool, count, sizeof *kept);
    for (size_t i = 0; i < count; i++)
        kept[i] = cell_kept(cells[i], row->pool);
    row->cells = kept;
    return false;
}

#ifdef HAVE_SQLITE
#include <dlfcn.h>
#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>

#define MINUTES_TO_WAIT 10

// clang-format off
#define SQLITE_FUNCTIONS(X) \
    X(open_v2) X(close) X(busy_timeout) X(db_config) X(limit) X(set_authorizer) X(exec) \
    X(errmsg) X(errcode) X(system_errno) X(prepare_v2) X(stmt_readonly) X(step) X(reset) \
    X(finalize) X(bind_parameter_count) X(bind_null) X(bind_int64) X(bind_double) X(bind_text) \
    X(column_count) X(column_name) X(column_type) X(column_int64) X(column_double) \
    X(column_text) X(column_bytes)
// clang-format on

#define DECLARE(name) __typeof__(sqlite3_##name) *(name);
static struct {
    SQLITE_FUNCTIONS(DECLARE)
} sqlite;

static bool load(struct messages *messages)
{
    void *library = dlopen(SQLITE_SONAME, RTLD_LAZY);
    bool found = library != NULL;
#define FIND(name)                                                                                 \
    found = found && (sqlite.name = (__typeof__(sqlite.name))dlsym(library, "sqlite3_" #name));
    SQLITE_FUNCTIONS(FIND)
    return found || FAIL(messages, "cannot load SQLite (%s); install libsqlite3-dev", dlerror());
}

static const char *remedy_for(const struct connection *connection)
{
    switch (sqlite.errcode(connection->handle)) {
    case SQLITE_NOTADB:
        return "name another file with --db";
    case SQLITE_BUSY:
        return "another program has kept it locked for minutes; close that and try again";
    case SQLITE_CORRUPT:
        return "add the runs to a new file, or try `sqlite3 FILE .recover`";
    case SQLITE_READONLY:
        return "this needs the right to write both the file and its folder";
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
        return strerror(sqlite.system_errno(connection->handle));
    default:
        return NULL;
    }
}

static bool check(struct connection *connection, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return true;
    connection->failed = true;
    const char *remedy = remedy_for(connection);
    return FAIL(connection->messages, "%s: %s%s%s", connection->path,
                sqlite.errmsg(connection->handle), remedy ? "; " : "", remedy ? remedy : "");
}

bool connection_open(struct connection *connection, enum access access)
{
    connection->statements.value_size = sizeof(sqlite3_stmt *);
    connection->failed = !load(connection->messages);
    if (connection->failed)
        return false;
    /* Without a leading dot, SQLite gives names such as "file:x" a meaning of their own. */
    struct pool pool = {0};
    const char *path =
        pool_printf(&pool, "%s%s", *connection->path == '/' ? "" : "./", connection->path);
    int flags = access == ACCESS_READ ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    int result = sqlite.open_v2(access == ACCESS_SCRATCH ? ":memory:" : path, &connection->handle,
                                flags | (access == ACCESS_CREATE ? SQLITE_OPEN_CREATE : 0), NULL);
    pool_free(&pool);
    if (!check(connection, result))
        return false;
    sqlite.busy_timeout(connection->handle, MINUTES_TO_WAIT * 60 * 1000);
    sqlite.limit(connection->handle, SQLITE_LIMIT_ATTACHED, 0);
#ifdef SQLITE_DBCONFIG_TRUSTED_SCHEMA
    sqlite.db_config(connection->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
#endif
    return true;
}

void connection_close(struct connection *connection)
{
    for (size_t i = 0; i < connection->statements.count; i++)
        sqlite.finalize(*(sqlite3_stmt **)map_value(&connection->statements, i));
    map_clear(&connection->statements);
    if (connection->handle)
        sqlite.close(connection->handle);
    connection->handle = NULL;
}

static int bind(sqlite3_stmt *statement, int number, const struct cell *cell)
{
    switch (cell->kind) {
    case CELL_TEXT:
        return sqlite.bind_text(statement, number, cell->text, -1, NULL);
    case CELL_COUNT:
        return sqlite.bind_int64(statement, number, (int64_t)cell->count);
    case CELL_INTEGER:
        return sqlite.bind_int64(statement, number, cell->integer);
    case CELL_REAL:
        return sqlite.bind_double(statement, number, cell->real);
    default:
        return sqlite.bind_null(statement, number);
    }
}

static struct cell blob_cell(sqlite3_stmt *statement, int column, struct pool *pool)
{
    const unsigned char *bytes = sqlite.column_text(statement, column);
    size_t size = (size_t)sqlite.column_bytes(statement, column);
    char *text = pool_allocate(pool, 2 * size + 1, 1);
    for (size_t i = 0; bytes && i < 2 * size; i++)
        text[i] = "0123456789abcdef"[i % 2 ? bytes[i / 2] & 15 : bytes[i / 2] >> 4];
    return text_cell(text);
}

static struct cell cell_of(sqlite3_stmt *statement, int column, struct pool *pool)
{
    int type = sqlite.column_type(statement, column);
    if (type == SQLITE_INTEGER)
        return integer_cell(sqlite.column_int64(statement, column));
    if (type == SQLITE_BLOB)
        return blob_cell(statement, column, pool);
    /* JSON has no number for infinity. */
    if (type == SQLITE_FLOAT && isfinite(sqlite.column_double(statement, column)))
        return real_cell(sqlite.column_double(statement, column));
    return text_cell((const char *)sqlite.column_text(statement, column));
}

static bool step_through(struct connection *connection, sqlite3_stmt *statement,
                         struct request request)
{
    int result = SQLITE_OK, width = sqlite.column_count(statement);
    for (size_t i = 0; result == SQLITE_OK && i < request.value_count; i++)
        result = bind(statement, (int)i + 1, &request.values[i]);
    struct cell *cells = allocate((size_t)width, sizeof *cells);
    for (bool goes_on = result == SQLITE_OK;
         goes_on && (result = sqlite.step(statement)) == SQLITE_ROW;) {
        struct pool pool = {0};
        for (int i = 0; i < width; i++)
            cells[i] = cell_of(statement, i, &pool);
        goes_on = !request.read || request.read(request.state, cells, (size_t)width);
        pool_free(&pool);
    }
    free(cells);
    bool done = check(connection, result);
    sqlite.reset(statement);
    return done;
}

bool connection_run(struct connection *connection, struct request request)
{
    if (connection->failed)
        return false;
    sqlite3_stmt **statement = map_get(&connection->statements, request.sql, strlen(request.sql));
    return (*statement || check(connection, sqlite.prepare_v2(connection->handle, request.sql, -1,
                                                              statement, NULL))) &&
           step_through(connection, *statement, request);
}

bool connection_run_script(struct connection *connection, const char *sql)
{
    return !connection->failed &&
           check(connection, sqlite.exec(connection->handle, sql, NULL, NULL, NULL));
}

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

/* A file that is open for reading still lets SQL attach, copy and load others. */
static int authorise(void *was_refused, int action, const char *first, const char *second,
                     const char *database, const char *trigger)
{
    static const char *const pragmas[] = {"table_info",      "table_xinfo", "table_list",
                                          "index_list",      "index_info",  "foreign_key_list",
                                          "integrity_check", "quick_check", NULL};
    static const char *const settings[] = {"user_version", "application_id", NULL};
    static const char *const functions[] = {"load_extension", "fts3_tokenizer", NULL};
    (void)database, (void)trigger;
    bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
                 (action == SQLITE_FUNCTION && !is_among(second, functions)) ||
                 (action == SQLITE_PRAGMA &&
                  (is_among(first, pragmas) || (!second && is_among(first, settings))));
    /* A table-valued function such as json_each declares itself by an update that is never run. */
    if (reads || (action == SQLITE_UPDATE && strcmp(first, "sqlite_master") == 0))
        return SQLITE_OK;
    *(bool *)was_refused = true;
    return SQLITE_DENY;
}

static bool prepare_untrusted(struct connection *connection, struct request request,
                              sqlite3_stmt **statement, const bool *was_refused)
{
    struct messages *messages = connection->messages;
    const char *rest;
    int result = sqlite.prepare_v2(connection->handle, request.sql, -1, statement, &rest);
    if (*was_refused || (*statement && !sqlite.stmt_readonly(*statement)))
        return FAIL(
            messages,
            "db query only reads, and only this database; `pprof db remove` takes runs out");
    if (result == SQLITE_ERROR && request.value_count && !strchr(request.sql, '?'))
        return FAIL(messages, "%s; quote the SQL as one word", sqlite.errmsg(connection->handle));
    if (result == SQLITE_ERROR)
        return FAIL(messages, "%s; `pprof db query` alone shows the tables",
                    sqlite.errmsg(connection->handle));
    if (!check(connection, result))
        return false;
    sqlite3_stmt *second = NULL;
    bool is_single = *statement &&
                     sqlite.prepare_v2(connection->handle, rest, -1, &second, NULL) == SQLITE_OK &&
                     !second;
    sqlite.finalize(second);
    if (!is_single)
        return FAIL(messages, "db query takes one statement, such as 'SELECT * FROM runs'");
    size_t wanted = (size_t)sqlite.bind_parameter_count(*statement);
    return wanted == request.value_count ||
           FAIL(messages,
                "the statement has %zu ?, and %zu words follow it; quote the SQL as one word, and "
                "give a word for each ?",
                wanted, request.value_count);
}

bool connection_run_untrusted(struct connection *connection, struct request request)
{
    bool was_refused = false;
    sqlite3_stmt *statement = NULL;
    sqlite.set_authorizer(connection->handle, authorise, &was_refused);
    bool done = prepare_untrusted(connection, request, &statement, &was_refused);
    if (done) {
        int width = sqlite.column_count(statement);
        struct cell *names = allocate((size_t)width, sizeof *names);
        for (int i = 0; i < width; i++)
            names[i] = text_cell(sqlite.column_name(statement, i));
        request.read(request.state, names, (size_t)width);
        free(names);
        done = step_through(connection, statement, request);
    }
    sqlite.finalize(statement);
    sqlite.set_authorizer(connection->handle, NULL, NULL);
    return done;
}

#else
bool connection_open(struct connection *connection, enum access access)
{
    (void)access;
    connection->failed = true;
    return FAIL(connection->messages,
                "this pprof was built without SQLite; install libsqlite3-dev and configure again");
}

void connection_close(struct connection *connection)
{
    (void)connection;
}

bool connection_run(struct connection *connection, struct request request)
{
    (void)connection, (void)request;
    return false;
}

bool connection_run_script(struct connection *connection, const char *sql)
{
    return RUN_SQL(connection, sql);
}

bool connection_run_untrusted(struct connection *connection, struct request request)
{
    return connection_run(connection, request);
}
#endif
