/* One report on several runs at once. */
#ifndef PPROF_CMD_TOGETHER_H
#define PPROF_CMD_TOGETHER_H

#include "pprof/cmd/command.h"

/* For a report's `run`. With several runs, opens them all and makes the report of `make`, so that
 * nothing is left to do for each. One run takes the usual way after this. */
enum exit_status report_together(struct command *command, struct renderer *renderer,
                                 bool (*make)(struct study *studies, size_t count));

#endif
