/* A sum of terms, and what it predicts. */
#ifndef PPROF_SCALING_FORMULA_H
#define PPROF_SCALING_FORMULA_H

#include "pprof/scaling/terms.h"

struct summand {
    size_t term;
    double coefficient;
};

/* All zeros is 0. */
struct formula {
    LIST(struct summand) summands; /* free() the items */
};

/* Like terms merge. */
void formula_add(struct formula *formula, struct summand summand);
double formula_value(const struct formula *formula, const struct terms *terms,
                     const struct point *point);

/* Puts first the term that is largest at the point. */
void formula_order(struct formula *formula, const struct terms *terms, const struct point *point);

const char *formula_text(const struct formula *formula, const struct terms *terms, int digits,
                         struct pool *pool);

/* The first term without its coefficient; NULL if there is none. */
const char *formula_leading_term(const struct formula *formula, const struct terms *terms,
                                 struct pool *pool);

#endif
