/* How far a counter has advanced at each position of an iteration: a rising line with corners. */
#ifndef PPROF_FOLD_CURVE_H
#define PPROF_FOLD_CURVE_H

#include <stddef.h>

#define MOST_CORNERS 20

/* Position and progress both run from 0 to 1. */
struct reading {
    double position, progress, weight;
};

/* It leads from (0, 0) to (1, 1), which are its first and last corners. */
struct curve {
    size_t count;
    double positions[MOST_CORNERS], values[MOST_CORNERS];
};

/* Takes as many corners as the readings bear out. Readings far off the line count for less. */
struct curve curve_fit(const struct reading *readings, size_t count);

double curve_at(const struct curve *curve, double position);

/* The mean between two different positions. */
double curve_slope(const struct curve *curve, double from, double to);

#endif
