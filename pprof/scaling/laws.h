/* The fits of all the rows of an experiment, and of their total. */
#ifndef PPROF_SCALING_LAWS_H
#define PPROF_SCALING_LAWS_H

#include "pprof/scaling/experiment.h"
#include "pprof/scaling/fit.h"

struct law {
    struct fit fit;
    double measured; /* at the point nearest to the target */
};

struct laws {
    struct terms terms;
    struct law *items; /* numbered like the rows */
    size_t count;
    size_t nearest_point;
};

struct laws laws_find(const struct experiment *experiment);
void laws_free(struct laws *laws);

#endif
