/* Maps to a struct rank_set, so that ranks with one status, value or host are told of together. */
#ifndef PPROF_UTIL_RANK_MAP_H
#define PPROF_UTIL_RANK_MAP_H

#include <string.h>

#include "pprof/util/map.h"
#include "pprof/util/rank_set.h"

#define EMPTY_RANK_MAP ((struct map){.value_size = sizeof(struct rank_set)})

static inline void rank_map_add(struct map *map, const char *text, uint32_t rank)
{
    rank_set_add(map_get(map, text, strlen(text)), rank, rank);
}

static inline void rank_map_free(struct map *map)
{
    for (size_t i = 0; i < map->count; i++)
        rank_set_free(map_value(map, i));
    map_clear(map);
}

#endif
