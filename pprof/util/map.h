/* Numbers distinct byte strings from 0, in order of arrival, and keeps a value for each. */
#ifndef PPROF_UTIL_MAP_H
#define PPROF_UTIL_MAP_H

#include <stdint.h>

#include "pprof/util/memory.h"

/* No row, wherever rows are numbered. */
#define NO_INDEX UINT32_MAX

struct map_entry {
    const char *key; /* followed by a NUL; stays in place */
    size_t size;
    uint64_t hash;
};

/* Start with all zeros but for `value_size`. */
struct map {
    size_t value_size;
    size_t count;
    struct map_entry *entries;
    size_t entry_capacity;
    char *values;
    size_t value_capacity;
    uint32_t *slots; /* an entry's number plus 1 */
    size_t slot_count;
    struct pool keys;
};

/* The key's number. A new key gets a value of zeros. */
uint32_t map_index(struct map *map, const void *key, size_t size);

/* NO_INDEX if the key is not there. */
uint32_t map_find(const struct map *map, const void *key, size_t size);

/* Values move when a key is added. */
static inline void *map_value(const struct map *map, size_t index)
{
    return map->values + index * map->value_size;
}

static inline const void *map_key(const struct map *map, size_t index)
{
    return map->entries[index].key;
}

static inline void *map_get(struct map *map, const void *key, size_t size)
{
    return map_value(map, map_index(map, key, size));
}

/* Releases everything and leaves the map ready for use. */
void map_clear(struct map *map);

#endif
