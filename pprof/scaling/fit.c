#include "pprof/scaling/fit.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/scaling/halo.h"
#include "pprof/scaling/steps.h"

/* A closer fit than this is taken for luck or rounding. */
#define LEAST_NOISE 1e-5
/* Memory that follows its formula less closely than this grows in steps. */
#define SMOOTH_ERROR 1e-4
#define SMOOTH_ERROR_IF_USUAL 0.005
#define USUAL_COST 2.7
#define SMALLEST_SCALE_SHARE 0.02
#define CHANCE_BEYOND_EACH_END 0.025
#define NEGLIGIBLE_WEIGHT 1e-3

void fitter_init(struct fitter *fitter, const struct terms *terms, const struct point *points,
                 size_t count, const struct point *target)
{
    *fitter = (struct fitter){.terms = terms, .point_count = count};
    struct pool *pool = &fitter->pool;
    fitter->term_values = pool_allocate(pool, terms->list.count * (count + 1), sizeof(double));
    fitter->columns = pool_allocate(pool, terms->list.count * count, sizeof(double));
    fitter->scales = pool_allocate(pool, count, sizeof(double));
    least_squares_init(&fitter->system, count, pool);
    for (size_t term = 0; term < terms->list.count; term++)
        for (size_t i = 0; i <= count; i++)
            fitter->term_values[term * (count + 1) + i] =
                term_value(terms, term, i < count ? &points[i] : target);
}

void fitter_free(struct fitter *fitter)
{
    pool_free(&fitter->pool);
}

/* A time's noise is in proportion to it. Memory's steps are alike at all sizes, or grow slowly. */
static void load_series(struct fitter *fitter, const double *values, double largest)
{
    size_t count = fitter->point_count;
    for (size_t i = 0; i < count; i++) {
        double share = fmax(fabs(values[i]) / largest, SMALLEST_SCALE_SHARE);
        fitter->scales[i] = largest * (fitter->is_memory ? sqrt(share) : share);
        fitter->system.residuals[0][i] = values[i] / fitter->scales[i];
    }
    for (size_t term = 0; term < fitter->terms->list.count; term++) {
        bool is_barred = fitter->ignores_sizes && term_has_size(fitter->terms, term);
        for (size_t i = 0; i < count; i++)
            fitter->columns[term * count + i] =
                is_barred ? 0 : fitter_term_value(fitter, term, i) / fitter->scales[i];
    }
}

static struct opinion opinion_of_candidate(struct fitter *fitter, const struct candidate *candidate,
                                           double noise)
{
    double at_target[MOST_COLUMNS];
    for (size_t i = 0; i < candidate->count; i++)
        at_target[i] = fitter_term_value(fitter, candidate->terms[i], fitter->point_count);
    candidate_load(fitter, candidate);
    struct opinion opinion = opinion_of(&fitter->system, at_target, noise);
    for (size_t i = 0; i < candidate->count; i++)
        opinion.summands[i].term = candidate->terms[i];
    return opinion;
}

/* Of every formula that the points cannot rule out, the likeliest first. Returns their number. */
static size_t gather_opinions(struct fitter *fitter, double noise, struct opinion *opinions,
                              double *best_score)
{
    struct shortlist shortlist = search_formulas(fitter, fmax(noise, LEAST_NOISE));
    size_t count = 0;
    for (; count < shortlist.count; count++) {
        double weight = exp(shortlist.items[0].score - shortlist.items[count].score);
        if (weight < NEGLIGIBLE_WEIGHT)
            break;
        opinions[count] = opinion_of_candidate(fitter, &shortlist.items[count], noise);
        opinions[count].weight = weight;
    }
    *best_score = shortlist.items[0].score;
    return count;
}

/* Steps that happen to be even fit a lower power exactly, but then need a constant far below zero.
 */
static bool may_be_stepped(const struct fitter *fitter, const struct opinion *best, double largest)
{
    bool has_size = fitter->terms->variables.count > fitter->terms->variables.last_is_ranks;
    bool starts_far_below_zero =
        best->summands[0].term == CONSTANT_TERM && best->summands[0].coefficient < -largest / 2;
    double cost = 0;
    for (size_t i = 0; i < best->count; i++)
        cost += fitter->terms->list.items[best->summands[i].term].cost;
    return best->error > (cost <= USUAL_COST ? SMOOTH_ERROR_IF_USUAL : SMOOTH_ERROR) ||
           (has_size && starts_far_below_zero);
}

/* Memory has no noise. Where it follows no formula exactly, a close fit is the luck of its steps.
 */
static size_t allow_for_steps(struct fitter *fitter, double step, double noise,
                              struct opinion *opinions)
{
    double best_score;
    noise = fmax(noise, noise_of_step(step, fitter->scales, fitter->point_count));
    size_t count = gather_opinions(fitter, noise, opinions, &best_score);
    struct opinion halo = halo_opinion(fitter, fmax(noise, LEAST_NOISE), best_score);
    opinions[count] = halo.weight > 1 ? opinions[0] : halo;
    opinions[0] = halo.weight > 1 ? halo : opinions[0];
    return count + (halo.weight > 0);
}

struct fit fit_series(struct fitter *fitter, const double *values, double noise)
{
    double largest = 0;
    for (size_t i = 0; i < fitter->point_count; i++)
        largest = fmax(largest, fabs(values[i]));
    if (largest == 0)
        return (struct fit){0};
    load_series(fitter, values, largest);
    struct opinion opinions[SHORTLIST_SIZE + 1];
    double best_score, step = 0;
    size_t count = gather_opinions(fitter, noise, opinions, &best_score);
    if (count && fitter->is_memory && may_be_stepped(fitter, &opinions[0], largest)) {
        step = step_between(values, fitter->point_count);
        count = allow_for_steps(fitter, step, noise, opinions);
    }
    if (count == 0)
        return (struct fit){0};

    struct fit fit = {
        .predicted = fmax(opinions[0].centre, 0), .error = opinions[0].error, .step = step};
    for (size_t i = 0; i < opinions[0].count; i++)
        formula_add(&fit.formula, opinions[0].summands[i]);
    double guess = fit.predicted > 0 ? fit.predicted : largest;
    fit.low =
        fmin(opinions_quantile(opinions, count, 1 - CHANCE_BEYOND_EACH_END, guess), fit.predicted);
    fit.high =
        fmax(opinions_quantile(opinions, count, CHANCE_BEYOND_EACH_END, guess), fit.predicted);
    return fit;
}
