#include "pprof/scaling/halo.h"

#include <math.h>
#include <stdlib.h>

/* The halo holds up to half of the memory of the largest run. */
#define LARGEST_HALO_SHARE 0.5
#define SHARE_STEPS 10
/* How much likelier this law is than its terms' costs say, as a logarithm. */
#define FAVOUR 5

/* A worse fit than this is no such law, unless the steps are as large. */
#define WORST_MISFIT 0.1

struct shape {
    size_t volume, surface;
};

static double largest_value(const struct fitter *fitter, size_t term)
{
    double largest = 0;
    for (size_t i = 0; i < fitter->point_count; i++)
        largest = fmax(largest, fitter_term_value(fitter, term, i));
    return largest;
}

/* With the halo's share fixed, the two terms make one column. False if it does not fit. */
static bool fit_share(struct fitter *fitter, struct shape shape, double share, double noise,
                      struct opinion *opinion)
{
    size_t count = fitter->point_count;
    double of_volume = (1 - share) / largest_value(fitter, shape.volume);
    double of_surface = share / largest_value(fitter, shape.surface);
    double *column = allocate(count + 1, sizeof *column);
    for (size_t i = 0; i <= count; i++)
        column[i] = (of_volume * fitter_term_value(fitter, shape.volume, i) +
                     of_surface * fitter_term_value(fitter, shape.surface, i)) /
                    (i < count ? fitter->scales[i] : 1);
    bool fits = candidate_load(fitter, &(struct candidate){.count = 1}) &&
                least_squares_add(&fitter->system, column);
    if (fits) {
        *opinion = opinion_of(&fitter->system, (const double[]){1, column[count]}, noise);
        double both = opinion->summands[1].coefficient;
        double variance = least_squares_variance(&fitter->system) + noise * noise;
        opinion->summands[1] = (struct summand){shape.volume, both * of_volume};
        opinion->summands[2] = (struct summand){shape.surface, both * of_surface};
        opinion->count = 3;
        opinion->weight = -opinion->freedom * log(variance) / 2; /* as yet its logarithm */
        fits = both > 0 && (share > 0 || sqrt(least_squares_variance(&fitter->system)) <
                                             fmax(WORST_MISFIT, 2 * noise));
    }
    free(column);
    return fits;
}

static struct opinion mean_over_shares(struct fitter *fitter, struct shape shape, double noise)
{
    struct opinion opinions[SHARE_STEPS + 1];
    double likeliest = -INFINITY, weights = 0;
    for (size_t step = 0; step <= SHARE_STEPS; step++) {
        if (!fit_share(fitter, shape, LARGEST_HALO_SHARE * (double)step / SHARE_STEPS, noise,
                       &opinions[step]))
            return (struct opinion){.error = INFINITY};
        likeliest = fmax(likeliest, opinions[step].weight);
    }
    for (size_t step = 0; step <= SHARE_STEPS; step++)
        weights += opinions[step].weight = exp(opinions[step].weight - likeliest);

    struct opinion mean = {.freedom = opinions[0].freedom, .count = opinions[0].count};
    double squares = 0;
    for (const struct opinion *one = opinions; one <= opinions + SHARE_STEPS; one++) {
        double share = one->weight / weights;
        mean.centre += share * one->centre;
        mean.error += share * one->error;
        squares += share * (one->centre * one->centre + one->deviation * one->deviation);
        for (size_t i = 0; i < mean.count; i++) {
            mean.summands[i].term = one->summands[i].term;
            mean.summands[i].coefficient += share * one->summands[i].coefficient;
        }
    }
    mean.deviation = sqrt(fmax(squares - mean.centre * mean.centre, 0));
    return mean;
}

struct opinion halo_opinion(struct fitter *fitter, double noise, double best_score)
{
    struct opinion best = {0};
    for (size_t term = 1; term < fitter->terms->list.count; term++) {
        struct shape shape = {term, term_of_surface(fitter->terms, term)};
        if (shape.surface == CONSTANT_TERM)
            continue;
        struct opinion opinion = mean_over_shares(fitter, shape, noise);
        struct candidate volume = {.count = 2, .terms = {CONSTANT_TERM, (uint16_t)term}};
        double score = candidate_score(fitter, &volume, opinion.error * opinion.error, noise);
        opinion.weight = exp(fmin(best_score - score, 50) + FAVOUR);
        if (opinion.weight > best.weight)
            best = opinion;
    }
    return best;
}
