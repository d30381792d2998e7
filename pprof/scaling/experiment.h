/* The runs that a model is fitted to: what each measured, and at which values of the variables. */
#ifndef PPROF_SCALING_EXPERIMENT_H
#define PPROF_SCALING_EXPERIMENT_H

#include "pprof/compare/facts.h"
#include "pprof/compare/metric.h"
#include "pprof/scaling/terms.h"

struct reading {
    double largest; /* of any rank */
    double busiest; /* of the one rank whose rows add up to the total */
};

struct trial {
    const char *folder;
    struct attributes facts;
    struct reading *readings; /* for each row that was known when it was read */
    size_t reading_count;
    size_t point;
};

struct experiment {
    const struct query *query;
    struct messages *messages;
    struct metric metric;
    struct rows rows;
    LIST(struct trial) trials;
    bool rows_add_up;
    struct throttling throttling;

    /* Set by experiment_design(). */
    struct variables variables;
    LIST(struct point) points; /* all different */
    struct point target;

    struct pool pool;
};

/* These fail with an error. Free the experiment either way. */
bool experiment_read(struct experiment *experiment, const struct words *paths,
                     const struct query *query, struct messages *messages);
bool experiment_design(struct experiment *experiment);
void experiment_free(struct experiment *experiment);

/* Gives a value for each point from one for each trial: the median of the trials there. Returns
 * the relative error that repeats show such a value to have, or 0. */
double experiment_condense(const struct experiment *experiment, const double *of_trials,
                           double *of_points);

static inline struct reading trial_reading(const struct trial *trial, size_t row)
{
    return row < trial->reading_count ? trial->readings[row] : (struct reading){0};
}

#endif
