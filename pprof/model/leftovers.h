/* What a run's processes hold, or left behind, in this host's own storage. */
#ifndef PPROF_MODEL_LEFTOVERS_H
#define PPROF_MODEL_LEFTOVERS_H

#include "lib/image/files.h"
#include "pprof/util/messages.h"

/* Moves what dead processes left into the run's folder. Returns an in-memory container for the
 * caller to close, or -1: it has the chunks of living processes, and any that could not be saved.
 */
int leftovers_gather(const char *folder, struct messages *messages);

/* Makes the runs of jobs that were to write in `place`, and died before they had a folder. Ranks
 * that died before they learnt of their job's folder are put there, wherever it is. */
void leftovers_make_runs(const char *place);

/* Visits the images of the run's processes, living or not. */
void leftovers_visit(const char *folder, void (*visit)(struct image *image, void *context),
                     void *context);

#endif
