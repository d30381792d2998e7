#include "pprof/util/map.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/hash.h"

static uint32_t *slot_for(const struct map *map, const struct map_entry *wanted)
{
    size_t mask = map->slot_count - 1;
    for (size_t at = wanted->hash & mask;; at = (at + 1) & mask) {
        if (!map->slots[at])
            return &map->slots[at];
        const struct map_entry *entry = &map->entries[map->slots[at] - 1];
        if (entry->hash == wanted->hash && entry->size == wanted->size &&
            memcmp(entry->key, wanted->key, wanted->size) == 0)
            return &map->slots[at];
    }
}

static void add_slots(struct map *map)
{
    free(map->slots);
    map->slot_count = map->slot_count ? 2 * map->slot_count : 16;
    map->slots = allocate(map->slot_count, sizeof *map->slots);
    for (size_t i = 0; i < map->count; i++)
        *slot_for(map, &map->entries[i]) = (uint32_t)i + 1;
}

uint32_t map_index(struct map *map, const void *key, size_t size)
{
    if (2 * map->count >= map->slot_count)
        add_slots(map);
    struct map_entry entry = {key, size, hash_bytes(key, size)};
    uint32_t *slot = slot_for(map, &entry);
    if (!*slot) {
        size_t count = map->count + 1;
        map->entries = reserve(map->entries, &map->entry_capacity, count, sizeof entry);
        map->values = reserve(map->values, &map->value_capacity, count, map->value_size);
        entry.key = pool_copy(&map->keys, key, size);
        map->entries[map->count++] = entry;
        *slot = (uint32_t)count;
    }
    return *slot - 1;
}

uint32_t map_find(const struct map *map, const void *key, size_t size)
{
    if (map->count == 0)
        return NO_INDEX;
    return *slot_for(map, &(struct map_entry){key, size, hash_bytes(key, size)}) - 1;
}

void map_clear(struct map *map)
{
    free(map->entries);
    free(map->values);
    free(map->slots);
    pool_free(&map->keys);
    *map = (struct map){.value_size = map->value_size};
}
