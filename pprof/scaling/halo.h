/* The usual law of a simulation's memory: its part of the volume, and a halo around that.
 *
 * Programs grow such arrays in large steps, which hide how the two share the memory. A formula of
 * the volume alone then predicts too much, and one that follows the steps predicts anything. So
 * this takes the mean over all shares that the points allow. */
#ifndef PPROF_SCALING_HALO_H
#define PPROF_SCALING_HALO_H

#include "pprof/scaling/opinion.h"
#include "pprof/scaling/search.h"

/* For the series that the fitter holds. Its weight is relative to a candidate with the score
 * `best_score`, and 0 if no volume fits. */
struct opinion halo_opinion(struct fitter *fitter, double noise, double best_score);

#endif
