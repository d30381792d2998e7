/* What a run's processes hold, or left behind, in this host's own storage. */
#ifndef PPROF_MODEL_LEFTOVERS_H
#define PPROF_MODEL_LEFTOVERS_H

#include "pprof/util/messages.h"

/* Moves what dead processes left into the run's folder. Returns an in-memory container for the
 * caller to close, or -1: it has the chunks of living processes, and any that could not be saved.
 */
int leftovers_gather(const char *folder, struct messages *messages);

/* Makes the runs of jobs that were to write in `place`, and died before they had a folder. */
void leftovers_make_runs(const char *place);

#endif
