/* Finds the run that a user means. Both give its folder, or NULL and an error. For other tools'
 * runs the result may also be a file or a prefix. */
#ifndef PPROF_MODEL_LOCATE_H
#define PPROF_MODEL_LOCATE_H

#include "pprof/util/messages.h"
#include "pprof/util/values.h"

/* The path is a run, one of its files, or a folder of runs, of which the newest is meant. */
const char *locate_run(const char *path, struct pool *pool, struct messages *messages);

/* The same, but the path may also be how the paths of runs begin. */
const char *locate_run_by_prefix(const char *prefix, struct pool *pool, struct messages *messages);

/* Adds the runs in a folder of runs, oldest first. False if the path is no such folder. */
bool locate_all_runs(const char *path, struct words *runs, struct pool *pool);

#endif
