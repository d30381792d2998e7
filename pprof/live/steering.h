/* Passes a command of `pprof control` to the selected ranks. */
#ifndef PPROF_LIVE_STEERING_H
#define PPROF_LIVE_STEERING_H

#include "pprof/analysis/study.h"

/* Adds each rank to `outcomes`, under OUTCOME_DONE or else under why it was not. */
void steer_ranks(struct study *study, const char *command, struct map *outcomes);

#define OUTCOME_DONE "done"

#endif
