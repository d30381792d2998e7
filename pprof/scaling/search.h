/* Looks for the sums of terms that best explain a series. */
#ifndef PPROF_SCALING_SEARCH_H
#define PPROF_SCALING_SEARCH_H

#include "pprof/scaling/fit.h"

#define SHORTLIST_SIZE 32

struct candidate {
    size_t count;
    uint16_t terms[MOST_COLUMNS]; /* in order */
    double score; /* the negative logarithm of how likely it is to be the law; lower is better */
};

struct shortlist {
    size_t count;
    struct candidate items[SHORTLIST_SIZE]; /* the best first */
};

/* The fitter holds the series. No fit counts as closer than `noise`. */
struct shortlist search_formulas(struct fitter *fitter, double noise);

/* From the mean square error of cross-validation. */
double candidate_score(const struct fitter *fitter, const struct candidate *candidate,
                       double squared_error, double noise);

/* Leaves the fitter's system with the candidate's terms. False if they depend on each other. */
bool candidate_load(struct fitter *fitter, const struct candidate *candidate);

#endif
