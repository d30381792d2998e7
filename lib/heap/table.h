/* A hash table whose memory comes straight from the kernel. */
#ifndef HEAP_TABLE_H
#define HEAP_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/hash.h"
#include "lib/base/pages.h"

struct table_slot {
    uint64_t key;
    uintptr_t value; /* never 0 */
};

/* All zeros is empty. */
struct table {
    struct table_slot *slots;
    size_t capacity, count;
};

/* The key's slot, or the empty one where it belongs. */
static inline struct table_slot *table_slot(const struct table *table, uint64_t key)
{
    for (size_t at = hash_mix(0, key);; at++) {
        struct table_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (slot->key == key || !slot->value)
            return slot;
    }
}

/* 0 if absent. */
static inline uintptr_t table_find(const struct table *table, uint64_t key)
{
    return table->slots ? table_slot(table, key)->value : 0;
}

/* False without memory. */
bool table_set(struct table *table, uint64_t key, uintptr_t value);

#endif
