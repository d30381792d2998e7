/* What `pprof diff` finds, between its reading, its gate and its table. */
#ifndef PPROF_COMPARE_COMPARISON_H
#define PPROF_COMPARE_COMPARISON_H

#include "pprof/compare/diff.h"
#include "pprof/compare/metric.h"

struct change {
    struct spread sides[2];      /* over the runs of each */
    struct spread logarithms[2]; /* of the values above zero */
    bool is_in[2];
    double p_value; /* allows for the number of rows that were tested */
    bool fails;
};

struct side_facts {
    size_t run_count;
    size_t fewest_ranks, most_ranks;
    const char *unfinished; /* a run that ended early or lacks ranks; or NULL */
};

struct comparison {
    const struct query *query;
    const struct side *sides;
    struct messages *messages;
    struct metric metric;
    struct rows rows;
    LIST(struct change) changes; /* numbered like the rows */
    struct side_facts facts[2];
    struct throttling throttling;
    struct pool pool;
};

static inline bool comparison_has_repeats(const struct comparison *comparison)
{
    return comparison->facts[0].run_count + comparison->facts[1].run_count > 2;
}

static inline double change_size(const struct change *change)
{
    return change->sides[1].mean - change->sides[0].mean;
}

static inline bool change_is_noise(const struct comparison *comparison, const struct change *change)
{
    return comparison_has_repeats(comparison) && change->p_value >= 0.05;
}

/* Its name, or the end of its path. */
const char *comparison_label(const struct comparison *comparison, size_t index, struct pool *pool);

/* Marks the rows that fail --fail-above, and says why in `failures`. */
void comparison_judge(struct comparison *comparison, struct messages *failures);

bool comparison_report(const struct comparison *comparison, struct sink *sink);

#endif
