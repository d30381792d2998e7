#include "pprof/compare/statistics.h"

#include <math.h>
#include <stdbool.h>

#define MOST_STEPS 2000

static double away_from_zero(double value)
{
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The regularised incomplete beta function: its continued fraction, by Lentz's method. It converges
 * quickly for x below (a + 1) / (a + b + 2). */
static double beta_below_mode(double x, double a, double b)
{
    double fraction = 1, upper = 1, lower = 0;
    for (int step = 1; step < MOST_STEPS; step++) {
        double m = floor(step / 2.0), base = a + step;
        double term = (step % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x / (base * (base - 1));
        lower = 1 / away_from_zero(1 + term * lower);
        upper = away_from_zero(1 + term / upper);
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-14)
            break;
    }
    double log_beta = lgamma(a) + lgamma(b) - lgamma(a + b);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

double student_tail(double t, double freedom)
{
    double x = freedom / (freedom + t * t), a = freedom / 2, b = 0.5;
    double both_tails =
        x < (a + 1) / (a + b + 2) ? beta_below_mode(x, a, b) : 1 - beta_below_mode(1 - x, b, a);
    return t > 0 ? both_tails / 2 : 1 - both_tails / 2;
}

double sample_variance(const struct spread *sample)
{
    return fmax(sample->squared_deviations, 0) / (double)(sample->count - 1);
}

double t_test(const struct spread *a, const struct spread *b)
{
    double count_a = (double)a->count, count_b = (double)b->count;
    double freedom = count_a + count_b - 2;
    double pooled = fmax(a->squared_deviations + b->squared_deviations, 0) / freedom;
    bool is_welchs = a->count > 2 && b->count > 2;
    double error_a = (is_welchs ? sample_variance(a) : pooled) / count_a;
    double error_b = (is_welchs ? sample_variance(b) : pooled) / count_b;
    double error = error_a + error_b, change = fabs(b->mean - a->mean);
    /* Sums in another order differ in their last bits. */
    if (change <= 1e-12 * fabs(a->mean))
        return 1;
    if (error == 0)
        return 0;
    if (is_welchs)
        freedom =
            1 / (pow(error_a / error, 2) / (count_a - 1) + pow(error_b / error, 2) / (count_b - 1));
    return 2 * student_tail(change / sqrt(error), freedom);
}
