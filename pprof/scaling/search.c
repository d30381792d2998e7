/* Every single term is tried. Longer sums grow from the best and the most usual shorter ones, and
 * the best of them then have their terms exchanged one at a time. */
#include "pprof/scaling/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/util/map.h"

#define USUAL_TERMS_EXTENDED 12
#define BEST_EXTENDED 5
#define ROUNDS_OF_EXCHANGE 3

/* Added to the costs of the terms. */
#define COST_OF_NO_CONSTANT 1
#define COST_OF_NEGATIVE_CONSTANT 1.5
#define COST_OF_NEGATIVE_TERM 3

/* A score so much worse than the best leaves a formula no say. */
#define HOPELESS_BY 7

struct search {
    struct fitter *fitter;
    double noise;
    struct shortlist best;
    struct shortlist
        closest[MOST_COLUMNS]; /* by their terms beside the constant, whatever their signs */
    struct map extended;
};

static const double *column_of(const struct fitter *fitter, size_t term)
{
    return &fitter->columns[term * fitter->point_count];
}

bool candidate_load(struct fitter *fitter, const struct candidate *candidate)
{
    fitter->system.columns = 0;
    for (size_t i = 0; i < candidate->count; i++)
        if (!least_squares_add(&fitter->system, column_of(fitter, candidate->terms[i])))
            return false;
    return true;
}

static bool has_constant(const struct candidate *candidate)
{
    return candidate->count && candidate->terms[0] == CONSTANT_TERM;
}

static struct candidate with_term(struct candidate candidate, size_t term)
{
    size_t at = candidate.count++;
    for (; at && candidate.terms[at - 1] > term; at--)
        candidate.terms[at] = candidate.terms[at - 1];
    candidate.terms[at] = (uint16_t)term;
    return candidate;
}

static struct candidate without_term(struct candidate candidate, size_t position)
{
    for (size_t i = position; i + 1 < candidate.count; i++)
        candidate.terms[i] = candidate.terms[i + 1];
    candidate.terms[--candidate.count] = 0;
    return candidate;
}

static bool has_room_for(const struct shortlist *list, double score)
{
    return isfinite(score) &&
           (list->count < SHORTLIST_SIZE || score < list->items[SHORTLIST_SIZE - 1].score);
}

static void offer(struct shortlist *list, struct candidate candidate)
{
    if (!has_room_for(list, candidate.score))
        return;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].count == candidate.count &&
            memcmp(list->items[i].terms, candidate.terms, sizeof candidate.terms) == 0)
            return;
    list->count += list->count < SHORTLIST_SIZE;
    size_t at = list->count - 1;
    for (; at && list->items[at - 1].score > candidate.score; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = candidate;
}

/* Laws such as ranks - 1 and 1 - 1/ranks occur. A negative term that grows would end below zero. */
static double cost_of_signs(const struct fitter *fitter, const struct candidate *base, size_t added)
{
    double coefficients[MOST_COLUMNS], cost = 0;
    least_squares_solve(&fitter->system, coefficients);
    for (size_t i = 0; i <= base->count; i++) {
        size_t term = i < base->count ? base->terms[i] : added;
        if (coefficients[i] >= 0)
            continue;
        if (term_grows(fitter->terms, term))
            return INFINITY;
        cost += term == CONSTANT_TERM ? COST_OF_NEGATIVE_CONSTANT : COST_OF_NEGATIVE_TERM;
    }
    return cost;
}

/* A formula's chance goes as its error to the power of minus the points that it had to spare. So
 * each added term must shrink the error by more than the best of many terms does by luck. */
double candidate_score(const struct fitter *fitter, const struct candidate *candidate,
                       double squared_error, double noise)
{
    double spare = (double)(fitter->point_count - candidate->count);
    double score = spare * log(squared_error + noise * noise) / 2;
    for (size_t i = 0; i < candidate->count; i++)
        score += fitter->terms->list.items[candidate->terms[i]].cost;
    return score + (has_constant(candidate) ? 0 : COST_OF_NO_CONSTANT);
}

static void consider(struct search *search, const struct candidate *base, size_t term)
{
    struct fitter *fitter = search->fitter;
    struct candidate candidate = with_term(*base, term);
    candidate.score = candidate_score(fitter, &candidate,
                                      least_squares_cross_validate(&fitter->system), search->noise);
    if (has_constant(&candidate))
        offer(&search->closest[candidate.count - 1], candidate);
    if (has_room_for(&search->best, candidate.score)) {
        candidate.score += cost_of_signs(fitter, base, term);
        offer(&search->best, candidate);
    }
}

static void add_each_term(struct search *search, const struct candidate *base)
{
    struct fitter *fitter = search->fitter;
    size_t known = search->extended.count;
    if (base->count + 2 > fitter->point_count ||
        map_index(&search->extended, base->terms, base->count * sizeof *base->terms) < known ||
        !candidate_load(fitter, base))
        return;
    for (size_t term = base->count ? 1 : 0; term < fitter->terms->list.count; term++) {
        fitter->system.columns = base->count;
        if (least_squares_add(&fitter->system, column_of(fitter, term)))
            consider(search, base, term);
    }
}

/* The base has the constant, and is also tried without it. */
static void extend(struct search *search, struct candidate base)
{
    add_each_term(search, &base);
    base = without_term(base, 0);
    add_each_term(search, &base);
}

static void extend_best(struct search *search, size_t terms)
{
    struct shortlist shorter = search->closest[terms - 1];
    for (size_t i = 0; i < shorter.count && i < BEST_EXTENDED; i++)
        extend(search, shorter.items[i]);
    for (size_t round = 0; round < ROUNDS_OF_EXCHANGE; round++) {
        struct shortlist found = search->closest[terms];
        for (size_t i = 0; i < found.count && i < BEST_EXTENDED; i++)
            for (size_t position = 1; position <= terms; position++)
                extend(search, without_term(found.items[i], position));
    }
}

/* Whether even a perfect fit with so many terms could not win. */
static bool is_settled(const struct search *search, size_t terms)
{
    double spare = (double)search->fitter->point_count - (double)terms;
    return search->best.count && search->best.items[0].score < spare * log(search->noise);
}

struct shortlist search_formulas(struct fitter *fitter, double noise)
{
    struct search search = {.fitter = fitter, .noise = noise};
    const struct candidate constant = {.count = 1};
    extend(&search, constant);
    if (!is_settled(&search, 2)) {
        for (size_t term = 1; term <= USUAL_TERMS_EXTENDED && term < fitter->terms->list.count;
             term++)
            extend(&search, with_term(constant, term));
        extend_best(&search, 2);
    }
    bool two_terms_helped =
        search.closest[2].count && search.best.count &&
        search.closest[2].items[0].score < search.best.items[0].score + HOPELESS_BY;
    if (two_terms_helped && !is_settled(&search, 3))
        extend_best(&search, 3);
    map_clear(&search.extended);
    return search.best;
}
