/* The selected part of a run's trace, with its samples once they are needed. */
#ifndef PPROF_STRUCTURE_RECORDING_H
#define PPROF_STRUCTURE_RECORDING_H

#include "pprof/analysis/traced.h"
#include "pprof/sample/naming.h"

struct recording {
    struct study *study;
    struct traced_part part;
    struct samples samples;
    struct naming naming;
    bool has_tried_samples, has_samples;
};

/* False, with an error, if there is no trace. Close it either way. */
bool recording_open(struct recording *recording, struct study *study);

/* Whether there are any. Their lack is an error only if they are needed. */
bool recording_open_samples(struct recording *recording, bool are_needed);
void recording_close(struct recording *recording);

#endif
