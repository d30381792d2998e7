/* What a run says about itself, and conditions that choose runs by it. */
#ifndef PPROF_COMPARE_FACTS_H
#define PPROF_COMPARE_FACTS_H

#include "pprof/analysis/study.h"

#define PARAMETER_PREFIX "param."

/* The run's own facts, then those of its first selected rank, in the pool. free() the items. */
struct attributes facts_of_run(struct study *study, struct pool *pool);

/* A key may lack its prefix, so that "n" finds "param.n" or "metadata.n". NULL if absent. */
const char *facts_find(const struct attributes *facts, const char *key);

/* What follows the prefix in the key of a --param; NULL for another fact. */
const char *parameter_name(const char *key);

/* As in "n=100 solver=cg", by name; "" for none. The parameter `except`, or NULL, is left out. */
const char *facts_parameters(const struct attributes *facts, const char *except, struct pool *pool);

/* False unless the whole text is a finite number. */
bool parse_number(const char *text, double *number);

struct condition {
    const char *key, *relation, *value;
    bool key_was_seen;
};

struct conditions {
    struct condition *items;
    size_t count;
};

/* From --where and --param, in the pool. False, with an error, if one is malformed. */
bool conditions_parse(struct conditions *conditions, const struct comparison_query *query,
                      struct pool *pool, struct messages *messages);
bool conditions_hold(struct conditions *conditions, const struct attributes *facts);

/* Warns of each key that no run had, which is likely to be misspelt. */
void conditions_check(const struct conditions *conditions, struct messages *messages);

#endif
