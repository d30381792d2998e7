/* When a call of MPI would end on the new machine. */
#ifndef PPROF_PREDICT_COSTING_H
#define PPROF_PREDICT_COSTING_H

#include "pprof/predict/fit.h"

struct costing {
    const struct fit *fit;
    struct traffic_state traffic;
    const struct machine_description *machine;
    const double *scales; /* for each name */
    bool is_described;    /* so that no time comes from the fit */
    bool keeps_stalls;
};

struct outcome {
    const struct need *awaited; /* if not NULL, the rest means nothing yet */
    double exit;
    double stall;
};

/* `settled` counts the needs that are known to be met, and starts at 0. With `is_final`, it makes
 * do without what has not come. */
struct outcome costing_try(struct costing *costing, struct visit *visit, size_t *settled,
                           bool is_final);

#endif
