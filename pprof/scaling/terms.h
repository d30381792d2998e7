/* The terms that a scaling formula may be made of: products of powers and logarithms. */
#ifndef PPROF_SCALING_TERMS_H
#define PPROF_SCALING_TERMS_H

#include <stdint.h>

#include "lib/base/buffer.h"
#include "pprof/util/memory.h"

#define MOST_VARIABLES 4

/* What the runs differ in. */
struct variables {
    size_t count;
    const char *names[MOST_VARIABLES];
    double largest[MOST_VARIABLES]; /* in the runs */
    bool last_is_ranks;
};

struct point {
    double values[MOST_VARIABLES]; /* above zero */
};

/* x^(twelfths / 12) * log2(x)^logarithms. All zeros is 1. */
struct factor {
    int16_t twelfths;
    uint8_t logarithms;
    bool per_rank; /* x is the variable over the number of ranks */
};

struct term {
    struct factor factors[MOST_VARIABLES];
    double cost; /* how unusual it is in real programs, as the negative logarithm of a chance */
};

#define CONSTANT_TERM 0

struct terms {
    struct variables variables;
    bool is_edge[MOST_VARIABLES]; /* and so no volume by itself */
    LIST(struct term) list;       /* cheapest first; free() the items */
};

struct terms terms_for(const struct variables *variables);
double term_value(const struct terms *terms, size_t term, const struct point *point);

/* Whether it has no bound as its variables grow. */
bool term_grows(const struct terms *terms, size_t term);

/* Whether it has a variable other than the ranks. */
bool term_has_size(const struct terms *terms, size_t term);

/* From a term of the total's formula. */
void terms_learn_edges(struct terms *terms, size_t term);

/* The power 2/3 of a term that can be a volume, such as n/ranks or n^3; or else CONSTANT_TERM. */
size_t term_of_surface(const struct terms *terms, size_t volume);

/* As in "0.25 * n^2 / ranks". The coefficient is a text, or NULL for the term alone. */
void term_append(struct buffer *out, const struct terms *terms, size_t term,
                 const char *coefficient);

#endif
