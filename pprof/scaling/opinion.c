#include "pprof/scaling/opinion.h"

#include <math.h>

#include "pprof/compare/statistics.h"

#define MOST_BISECTIONS 30
#define PRECISION 1e-5

struct opinion opinion_of(const struct least_squares *system, const double *at_target, double noise)
{
    struct opinion opinion = {.freedom = (double)(system->rows - system->columns),
                              .error = sqrt(least_squares_cross_validate(system)),
                              .count = system->columns};
    double coefficients[MOST_COLUMNS];
    least_squares_solve(system, coefficients);
    for (size_t i = 0; i < system->columns; i++) {
        opinion.summands[i].coefficient = coefficients[i];
        opinion.centre += coefficients[i] * at_target[i];
    }
    double variance = fmax(least_squares_variance(system), noise * noise);
    /* The coefficients are uncertain, and the run that is predicted has noise of its own. */
    opinion.deviation = sqrt(
        variance * (least_squares_leverage(system, at_target) + opinion.centre * opinion.centre));
    return opinion;
}

static double chance_above(const struct opinion *opinions, size_t count, double value)
{
    double chance = 0, weight = 0;
    for (const struct opinion *opinion = opinions; opinion < opinions + count; opinion++) {
        double distance = value - opinion->centre;
        if (opinion->deviation > 0)
            chance +=
                opinion->weight * student_tail(distance / opinion->deviation, opinion->freedom);
        else if (distance < 0)
            chance += opinion->weight;
        weight += opinion->weight;
    }
    return chance / weight;
}

double opinions_quantile(const struct opinion *opinions, size_t count, double chance, double guess)
{
    double low = 0, high = guess;
    if (chance_above(opinions, count, 0) <= chance)
        return 0;
    while (isfinite(high) && chance_above(opinions, count, high) > chance) {
        low = high;
        high *= 2;
    }
    for (int step = 0; step < MOST_BISECTIONS && high - low > PRECISION * high; step++) {
        double middle = (low + high) / 2;
        if (chance_above(opinions, count, middle) > chance)
            low = middle;
        else
            high = middle;
    }
    return chance > 0.5 ? low : high;
}
