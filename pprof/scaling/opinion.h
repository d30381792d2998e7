/* What one formula expects at the target, and what several expect together. */
#ifndef PPROF_SCALING_OPINION_H
#define PPROF_SCALING_OPINION_H

#include "pprof/scaling/formula.h"
#include "pprof/scaling/least_squares.h"

/* Student's distribution, shifted and stretched. */
struct opinion {
    double weight;
    double centre, deviation, freedom;
    double error; /* of cross-validation */
    size_t count;
    struct summand summands[MOST_COLUMNS];
};

/* Of the fit that the system holds, given its columns' values at the target. The weight and the
 * summands' terms are left to the caller. */
struct opinion opinion_of(const struct least_squares *system, const double *at_target,
                          double noise);

/* The value, not below zero, that the mixture exceeds with that chance. `guess` is above zero. */
double opinions_quantile(const struct opinion *opinions, size_t count, double chance, double guess);

#endif
