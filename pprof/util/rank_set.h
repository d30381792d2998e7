/* Sets of ranks, written as in "0-3,8". */
#ifndef PPROF_UTIL_RANK_SET_H
#define PPROF_UTIL_RANK_SET_H

#include <stdbool.h>
#include <stdint.h>

#include "pprof/util/memory.h"

struct rank_range {
    uint32_t first, last;
};

/* All zeros is empty. The ranges are in order, and neither touch nor overlap. */
struct rank_set {
    LIST(struct rank_range) ranges;
};

/* Cheap when ranks arrive in order. */
void rank_set_add(struct rank_set *set, uint32_t first, uint32_t last);

/* Takes linear time, however the two interleave. */
void rank_set_join(struct rank_set *set, const struct rank_set *added);

/* Adds the ranks that the text names. False if it is malformed. */
bool rank_set_parse(struct rank_set *set, const char *text);
bool rank_set_has(const struct rank_set *set, uint32_t rank);

/* "0-3,8", with at most `range_limit` ranges and then "...". */
const char *rank_set_text(const struct rank_set *set, size_t range_limit, struct pool *pool);

/* "rank 2" or "ranks 0-3,8", short enough for a message. */
const char *rank_set_phrase(const struct rank_set *set, struct pool *pool);
void rank_set_free(struct rank_set *set);

#endif
