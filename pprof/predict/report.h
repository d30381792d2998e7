/* `pprof predict`. */
#ifndef PPROF_PREDICT_REPORT_H
#define PPROF_PREDICT_REPORT_H

#include "pprof/analysis/study.h"

bool report_predict(struct study *study);

#endif
