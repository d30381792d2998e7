/* Warnings that go with a report. */
#ifndef PPROF_ANALYSIS_CAVEATS_H
#define PPROF_ANALYSIS_CAVEATS_H

#include "pprof/analysis/study.h"

/* Missing ranks, ranks that did not end well, and what the runtime warned of. */
void warn_about_run(struct study *study);

/* Timers whose times owe much to the cost of measuring them, that lack their place in the source,
 * or that --group asks for in vain. */
void warn_about_timers(struct study *study);

#endif
