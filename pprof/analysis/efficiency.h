/* The POP metrics, which a profile is enough for. */
#ifndef PPROF_ANALYSIS_EFFICIENCY_H
#define PPROF_ANALYSIS_EFFICIENCY_H

#include "pprof/analysis/survey.h"

struct efficiency {
    double parallel, load_balance, communication;
    const struct period *period;
};

struct efficiency efficiency_of(const struct survey *survey);

#endif
