/* The tables of a run database, and the check that a file is one. docs/database.md describes them.
 */
#ifndef PPROF_DB_SCHEMA_H
#define PPROF_DB_SCHEMA_H

#include "pprof/db/connection.h"

/* These fail with an error, and leave a foreign or newer file as it is. Close the connection either
 * way. Reading sees one moment of the database. */
bool database_open_to_read(struct connection *connection);
bool database_open_to_write(struct connection *connection, bool may_create);

/* Waits until no other process writes. Nothing shows in the file until database_commit(). */
bool database_begin(struct connection *connection);
bool database_commit(struct connection *connection);

/* Deletes what the run measured, but neither the run nor its facts. */
bool database_clear_values(struct connection *connection, struct cell run);

#endif
