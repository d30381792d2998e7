/* How fast each thread would get through each of its timers. */
#ifndef PPROF_PREDICT_PACES_H
#define PPROF_PREDICT_PACES_H

#include "pprof/predict/pacer.h"
#include "pprof/predict/predict.h"
#include "pprof/predict/preview.h"

struct paces {
    struct pace *of_thread;
    double *scales; /* for each name */
};

/* False, with an error, if a scaled timer is not in the trace. */
bool paces_plan(struct paces *paces, const struct preview *preview, const struct scenario *scenario,
                struct pool *pool, struct messages *messages);

#endif
