#include "pprof/db/schema.h"

#include <errno.h>
#include <sys/stat.h>

#define APPLICATION_ID 1347244105 /* "PMPI" */
#define SCHEMA_VERSION 1
#define QUOTED(number) #number
#define TEXT_OF(number) QUOTED(number)

static const char schema[] =
    "CREATE TABLE runs (\n"
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT NOT NULL UNIQUE,\n"
    "  name TEXT, path TEXT, program TEXT, command TEXT,\n"
    "  started TEXT, started_ns INTEGER, added TEXT, status TEXT,\n"
    "  ranks INTEGER, ranks_read INTEGER, threads INTEGER, hosts INTEGER,\n"
    "  wall_s REAL, mpi_s REAL, heap_bytes INTEGER);"
    "CREATE TABLE facts (\n"
    "  run INTEGER REFERENCES runs, key TEXT, value TEXT,\n"
    "  PRIMARY KEY (run, key)) WITHOUT ROWID;"
    "CREATE TABLE timers (\n"
    "  run INTEGER REFERENCES runs, name TEXT, groups TEXT, calls INTEGER,\n"
    "  excl_s REAL, excl_min_s REAL, excl_max_s REAL, incl_s REAL, incl_max_s REAL,\n"
    "  bytes_sent INTEGER, bytes_recv INTEGER, io_bytes INTEGER,\n"
    "  PRIMARY KEY (run, name)) WITHOUT ROWID;"
    "CREATE TABLE counters (\n"
    "  run INTEGER REFERENCES runs, counter TEXT, name TEXT, unit TEXT,\n"
    "  excl REAL, incl REAL,\n"
    "  PRIMARY KEY (run, counter, name)) WITHOUT ROWID;"
    "CREATE TABLE heap (\n"
    "  run INTEGER REFERENCES runs, name TEXT, owner TEXT,\n"
    "  peak_bytes REAL, peak_max_bytes INTEGER,\n"
    "  PRIMARY KEY (run, name)) WITHOUT ROWID;"
    "PRAGMA application_id = " TEXT_OF(APPLICATION_ID) ";"
                                                       "PRAGMA user_version = " TEXT_OF(
                                                           SCHEMA_VERSION) ";";

static bool refuse_as_foreign(struct connection *connection)
{
    connection->failed = true;
    return FAIL(connection->messages,
                "%s is not a database of profmpi's runs; name another file with --db",
                connection->path);
}

/* A file is blank until its first run is committed. */
static bool identify(struct connection *connection, bool *is_blank)
{
    struct pool pool = {0};
    struct first_row row = {&pool, NULL};
    RUN_SQL(connection,
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version",
            .read = keep_first_row, .state = &row);
    double values[3] = {0};
    for (size_t i = 0; row.cells && i < COUNT_OF(values); i++)
        values[i] = cell_number(&row.cells[i]);
    pool_free(&pool);
    double application = values[0], version = values[1], tables = values[2];
    *is_blank = application == 0 && version == 0 && tables == 0;
    if (connection->failed || *is_blank)
        return !connection->failed;
    if (application != APPLICATION_ID || version < 1)
        return refuse_as_foreign(connection);
    connection->failed = version > SCHEMA_VERSION;
    return !connection->failed ||
           FAIL(connection->messages,
                "%s has schema version %.0f, newer than this pprof's %d; upgrade pprof",
                connection->path, version, SCHEMA_VERSION);
}

static bool open_and_identify(struct connection *connection, bool may_create, bool *is_blank)
{
    struct stat status;
    if (stat(connection->path, &status) != 0) {
        if (!may_create)
            return FAIL(
                connection->messages,
                "cannot read %s: %s; make it with `pprof db add RUN`, or name another with --db",
                connection->path, strerror(errno));
    } else if (!S_ISREG(status.st_mode) ||
               status.st_size == 1) { /* SQLite takes one byte for none */
        return refuse_as_foreign(connection);
    }
    return connection_open(connection, may_create ? ACCESS_CREATE : ACCESS_WRITE) &&
           identify(connection, is_blank);
}

bool database_open_to_write(struct connection *connection, bool may_create)
{
    bool is_blank;
    return open_and_identify(connection, may_create, &is_blank);
}

bool database_open_to_read(struct connection *connection)
{
    /* Only a connection that may write can undo what a killed process left half done. */
    bool is_blank;
    if (!open_and_identify(connection, false, &is_blank))
        return false;
    connection_close(connection);
    return connection_open(connection, is_blank ? ACCESS_SCRATCH : ACCESS_READ) &&
           connection_run_script(connection, is_blank ? schema : "BEGIN");
}

/* The journal stays the usual one, since a write-ahead log does not work between hosts. */
bool database_begin(struct connection *connection)
{
    bool is_blank;
    return connection_run_script(connection, "BEGIN IMMEDIATE") &&
           identify(connection, &is_blank) &&
           (!is_blank || connection_run_script(connection, schema));
}

bool database_commit(struct connection *connection)
{
    return connection_run_script(connection, "COMMIT");
}

bool database_clear_values(struct connection *connection, struct cell run)
{
    return RUN_SQL(connection, "DELETE FROM timers WHERE run = ?", VALUES(run)) &&
           RUN_SQL(connection, "DELETE FROM counters WHERE run = ?", VALUES(run)) &&
           RUN_SQL(connection, "DELETE FROM heap WHERE run = ?", VALUES(run));
}
