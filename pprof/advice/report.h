/* `pprof advise`. */
#ifndef PPROF_ADVICE_REPORT_H
#define PPROF_ADVICE_REPORT_H

#include "pprof/analysis/study.h"

bool report_advice(struct study *study);

#endif
