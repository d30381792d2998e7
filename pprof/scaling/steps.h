/* Recognises memory that is taken in large steps. */
#ifndef PPROF_SCALING_STEPS_H
#define PPROF_SCALING_STEPS_H

#include <stddef.h>

/* The largest step by which all the values lie a whole number apart; 0 if there is none. */
double step_between(const double *values, size_t count);

/* The error that rounding to the step gives values, relative to these scales. */
double noise_of_step(double step, const double *scales, size_t count);

#endif
