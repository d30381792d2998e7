/* The reports on automatic timers. */
#ifndef PPROF_FUNCTIONS_REPORTS_H
#define PPROF_FUNCTIONS_REPORTS_H

#include "pprof/analysis/study.h"

bool report_functions(struct study *study);
bool report_selection(struct study *study);

/* False, with an error, if the run has no automatic timers. */
bool study_has_functions(struct study *study);

#endif
