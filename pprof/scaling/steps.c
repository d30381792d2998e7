#include "pprof/scaling/steps.h"

#include <math.h>
#include <stdbool.h>

#define SMALLEST_STEP_SHARE 0.02
#define MOST_STEPS_IN_A_GAP 4
#define OFF_A_STEP_BY 0.05

static bool lie_steps_apart(const double *values, size_t count, double step)
{
    for (size_t i = 1; i < count; i++)
        if (fabs(remainder(values[i] - values[0], step)) > OFF_A_STEP_BY * step)
            return false;
    return true;
}

double step_between(const double *values, size_t count)
{
    double largest = 0, gap = INFINITY;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, values[i]);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (fabs(values[i] - values[j]) > SMALLEST_STEP_SHARE * largest)
                gap = fmin(gap, fabs(values[i] - values[j]));
    for (int steps = 1; isfinite(gap) && steps <= MOST_STEPS_IN_A_GAP; steps++)
        if (lie_steps_apart(values, count, gap / steps))
            return gap / steps;
    return 0;
}

/* An error that is spread evenly over one step has a twelfth of its square as variance. */
double noise_of_step(double step, const double *scales, size_t count)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(step / scales[i], 2);
    return sqrt(squares / (double)count / 12);
}
