/* The runs of a database that --where and --param choose, and one value of each. */
#ifndef PPROF_DB_STORED_RUNS_H
#define PPROF_DB_STORED_RUNS_H

#include "pprof/compare/facts.h"
#include "pprof/compare/metric.h"
#include "pprof/db/db.h"

/* In the order of their SELECT. */
enum run_column {
    RUN_ID,
    RUN_STARTED,
    RUN_PROGRAM,
    RUN_RANKS,
    RUN_WALL_S,
    RUN_MPI_S,
    RUN_HEAP_BYTES,
    RUN_STATUS,
    RUN_NAME,
    RUN_PATH,
    RUN_HOSTS,
    RUN_THREADS,
    RUN_COLUMN_COUNT
};

struct stored_run {
    struct cell cells[RUN_COLUMN_COUNT];
    struct attributes parameters; /* facts of --param, in the task's pool */
    struct cell value;            /* empty if the run lacks it */
};

struct stored_runs {
    LIST(struct stored_run) list; /* oldest first; free() the items */
    struct metric metric;
    const char *subject; /* as in "exclusive time of solve" */
};

/* Opens the database. False with an error. */
bool stored_runs_load(struct stored_runs *runs, struct db_task *task);

/* Gives each its value of --metric, for the timer that the task names or else for the whole run.
 * A timer's is the mean over ranks, or that of the slowest rank. Then closes the database. */
bool stored_runs_evaluate(struct stored_runs *runs, struct db_task *task, bool of_slowest_rank);

bool stored_run_is_complete(const struct stored_run *run);

#endif
