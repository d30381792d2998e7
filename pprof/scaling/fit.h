/* Chooses the formula for a series of measurements, and says how far its prediction can be trusted.
 */
#ifndef PPROF_SCALING_FIT_H
#define PPROF_SCALING_FIT_H

#include "pprof/scaling/formula.h"
#include "pprof/scaling/least_squares.h"

/* What is the same for all series. */
struct fitter {
    const struct terms *terms;
    bool is_memory;     /* set it after fitter_init() */
    bool ignores_sizes; /* the next series can depend on the ranks alone */
    size_t point_count;
    double *term_values; /* for each term, at each point and then at the target */
    double *columns;     /* the same over each point's scale, for the series being fitted */
    double *scales;
    struct least_squares system;
    struct pool pool;
};

void fitter_init(struct fitter *fitter, const struct terms *terms, const struct point *points,
                 size_t count, const struct point *target);
void fitter_free(struct fitter *fitter);

/* Point number `point_count` is the target. */
static inline double fitter_term_value(const struct fitter *fitter, size_t term, size_t point)
{
    return fitter->term_values[term * (fitter->point_count + 1) + point];
}

struct fit {
    struct formula formula;
    double predicted;
    double low, high; /* a range that should hold the truth 19 times in 20 */
    double step;      /* in which memory grew; 0 if it grew smoothly */
    double error;     /* relative, in predicting each point from the others */
};

/* There is a value for each point. `noise` is their relative error if repeats show it, or else 0.
 */
struct fit fit_series(struct fitter *fitter, const double *values, double noise);

#endif
