/* What became of each rank, gathered so that like ranks are told of together. */
#ifndef PPROF_LIVE_OUTCOMES_H
#define PPROF_LIVE_OUTCOMES_H

#include <string.h>

#include "pprof/util/map.h"
#include "pprof/util/rank_set.h"

/* Texts, each to a struct rank_set. */
#define NO_OUTCOMES ((struct map){.value_size = sizeof(struct rank_set)})

static inline void outcomes_add(struct map *outcomes, const char *text, uint32_t rank)
{
    rank_set_add(map_get(outcomes, text, strlen(text)), rank, rank);
}

static inline void outcomes_free(struct map *outcomes)
{
    for (size_t i = 0; i < outcomes->count; i++)
        rank_set_free(map_value(outcomes, i));
    map_clear(outcomes);
}

#endif
