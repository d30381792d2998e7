/* Student's distribution, and the test that tells a change from noise. */
#ifndef PPROF_COMPARE_STATISTICS_H
#define PPROF_COMPARE_STATISTICS_H

#include "pprof/analysis/spread.h"

/* The chance of a value above `t`. */
double student_tail(double t, double freedom);

/* Of a sample rather than of the population. Needs two values. */
double sample_variance(const struct spread *sample);

/* The two-sided p-value of Welch's test that the means are equal. A sample of one or two values
 * says too little of its own variance, so it is then Student's test. Needs three values in all. */
double t_test(const struct spread *a, const struct spread *b);

#endif
