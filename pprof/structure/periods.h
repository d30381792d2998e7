/* The ways in which an excerpt of a thread's steps repeats. */
#ifndef PPROF_STRUCTURE_PERIODS_H
#define PPROF_STRUCTURE_PERIODS_H

#include "pprof/structure/cutter.h"

/* Fewer repeats may as well be the stages of a program. */
#define CONVINCING_ITERATIONS 8

/* One rule for cutting, and what comes of it. */
struct repetition {
    struct cut_rule rule;
    struct cut first, last; /* without start-up and shutdown */
    bool trims_end;
    size_t count;       /* of iterations */
    size_t short_count; /* of those that are only pieces of one */
    double median_ns;
    double covered_ns;               /* less the rare long interruptions */
    double work_share;               /* of the time, what the plain iterations account for */
    bool is_uneven;                  /* its lengths differ in a fixed pattern */
    bool is_inner;                   /* it looks like a loop within the iteration */
    uint64_t plain_start, plain_end; /* a plain iteration is the steps after one, up to the other */
};

struct periods {
    const struct vocabulary *vocabulary;
    LIST(struct step) steps;
    LIST(struct repetition) found;
    uint64_t *calls; /* of each symbol among the steps */
    bool *is_tried;
    struct pool *pool; /* for rhythms */
};

/* Set the vocabulary, the steps and the pool first. */
void periods_find(struct periods *periods);

/* Adds those of one more symbol. */
void periods_try_symbol(struct periods *periods, uint32_t symbol);

/* False if the rule gives too few iterations. */
bool period_measure(const struct periods *periods, const struct cut_rule *rule,
                    struct repetition *period);
void periods_free(struct periods *periods);

#endif
