/* The POP metrics, which a profile is enough for. */
#ifndef PPROF_ANALYSIS_EFFICIENCY_H
#define PPROF_ANALYSIS_EFFICIENCY_H

#include "pprof/analysis/survey.h"

struct efficiency {
    double parallel, load_balance, communication;
    double thread;
};

/* False without MPI, or with its timers switched off: nothing then tells work from waiting. */
static inline bool efficiency_is_known(const struct survey *survey)
{
    return survey->span.length_s.count > 0;
}

struct efficiency efficiency_of(const struct survey *survey);

#endif
