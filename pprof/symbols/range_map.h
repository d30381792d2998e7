/* Finds the address ranges that contain an address. Ranges may nest and overlap. */
#ifndef PPROF_SYMBOLS_RANGE_MAP_H
#define PPROF_SYMBOLS_RANGE_MAP_H

#include <stddef.h>
#include <stdint.h>

#include "pprof/util/memory.h"

struct address_range {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* the furthest end of this range and those sorted before it */
    size_t value;
};

/* All zeros is an empty map. Sort it between the last addition and the first search. */
struct range_map {
    LIST(struct address_range) ranges;
};

void range_map_add(struct range_map *map, uint64_t start, uint64_t end, size_t value);
void range_map_sort(struct range_map *map);
void range_map_free(struct range_map *map);

/* Of the ranges that contain the address, the one with the lowest or highest value; or NULL. */
const struct address_range *range_map_lowest(const struct range_map *map, uint64_t address);
const struct address_range *range_map_highest(const struct range_map *map, uint64_t address);

#endif
