/* Linear least squares to which columns are added one at a time, and taken off again, so that
 * formulas which share terms share the work. It keeps a QR factorisation by Gram and Schmidt. */
#ifndef PPROF_SCALING_LEAST_SQUARES_H
#define PPROF_SCALING_LEAST_SQUARES_H

#include <stdbool.h>

#include "pprof/util/memory.h"

#define MOST_COLUMNS 4

struct least_squares {
    size_t rows;
    size_t columns; /* lower it to take the last ones off */
    double *q[MOST_COLUMNS];
    double r[MOST_COLUMNS][MOST_COLUMNS];
    double projections[MOST_COLUMNS];
    double *residuals[MOST_COLUMNS + 1], *leverages[MOST_COLUMNS + 1]; /* with so many columns */
};

/* Then put the values to be fitted into residuals[0]. */
void least_squares_init(struct least_squares *system, size_t rows, struct pool *pool);

/* False, with nothing added, if the column follows from the others. */
bool least_squares_add(struct least_squares *system, const double *column);

void least_squares_solve(const struct least_squares *system, double *coefficients);

/* The mean square error in predicting each row from all the others. Infinite if some row cannot be
 * predicted. */
double least_squares_cross_validate(const struct least_squares *system);

/* The variance of a row about the fit. */
double least_squares_variance(const struct least_squares *system);

/* The variance of the fit at a new row, in units of that one. */
double least_squares_leverage(const struct least_squares *system, const double *row);

#endif
