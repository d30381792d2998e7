/* `pprof fold`. */
#ifndef PPROF_FOLD_REPORT_H
#define PPROF_FOLD_REPORT_H

#include "pprof/analysis/study.h"

bool report_fold(struct study *study);

/* The studies share their query, sink and messages. */
bool report_folds_together(struct study *studies, size_t count);

#endif
