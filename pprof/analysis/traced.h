/* The part of a study's trace that was asked for. */
#ifndef PPROF_ANALYSIS_TRACED_H
#define PPROF_ANALYSIS_TRACED_H

#include "pprof/analysis/study.h"
#include "pprof/trace/trace.h"

struct traced_part {
    struct trace trace;
    trace_time from, to;  /* within the trace */
    LIST(size_t) threads; /* of the selected ranks */
};

/* False, with an error, if there is nothing. Close it either way. */
bool traced_part_open(struct traced_part *part, struct study *study);
void traced_part_close(struct traced_part *part);

bool report_timeline(struct study *study);
bool report_log(struct study *study);
bool report_estimate(struct study *study);

static inline double seconds_of(trace_time time)
{
    return (double)time / 1e9;
}

#endif
