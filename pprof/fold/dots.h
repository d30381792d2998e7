/* What is done to the projected samples once all of them are there. */
#ifndef PPROF_FOLD_DOTS_H
#define PPROF_FOLD_DOTS_H

#include <math.h>

#include "pprof/fold/folding.h"

static inline double within_instance(double position)
{
    return fmin(fmax(position, 0), 1 - 1e-9);
}

void dots_sort(struct folding *folding);

/* Takes out what the samples themselves did to position and progress, and brings both into their
 * range. The dots are sorted, and the folding knows its mean instance. `stolen_ns` is the part of a
 * sample's time by which its instance does not get longer. */
void dots_settle(struct folding *folding, double stolen_ns);

#endif
