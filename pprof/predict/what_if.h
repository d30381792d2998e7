/* The scenarios that a query asks about. */
#ifndef PPROF_PREDICT_WHAT_IF_H
#define PPROF_PREDICT_WHAT_IF_H

#include "pprof/predict/predict.h"
#include "pprof/predict/query.h"

struct sweep_point {
    struct scenario scenario;
    double value;
    const char *label;
};

struct what_if {
    struct scenario scenario;
    const char *phrase; /* the options, as they were typed; empty for none */
    const char *swept;  /* a key or a timer; NULL without a sweep */
    struct sweep_point *points;
    size_t point_count;
};

/* False, with an error, at a wrong option or machine file. */
bool what_if_read(struct what_if *what_if, const struct predict_query *query, struct pool *pool,
                  struct messages *messages);

#endif
