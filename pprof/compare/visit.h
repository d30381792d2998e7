/* Reads several runs for one report, one at a time. */
#ifndef PPROF_COMPARE_VISIT_H
#define PPROF_COMPARE_VISIT_H

#include "pprof/analysis/study.h"

/* Adds the runs at a path, oldest first: all those of a folder of runs, or else the one that the
 * path means. False, with an error, if there is none. */
bool runs_add_all(struct words *runs, const char *path, struct pool *pool,
                  struct messages *messages);

/* The same, but unless `all` is set only the newest, with a note if there are more. */
bool runs_add(struct words *runs, const char *path, bool all, struct pool *pool,
              struct messages *messages);

/* Drops the second mention of a run, which would pass for a repetition without noise. */
void runs_drop_repeats(struct words *runs, struct messages *messages);

/* Opens the run, calls `read` and closes it. Its warnings come to name the run. */
bool visit_run(const char *folder, const struct query *query, struct messages *messages,
               bool (*read)(struct study *study, void *state), void *state);

/* Whether every selected rank left a profile and ran to its end. Call after a pass. */
bool study_is_whole(struct study *study);

#endif
