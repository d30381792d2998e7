#include "lib/core/lookup.h"

#define FIRST_CAPACITY 8

static void place(struct lookup *lookup, struct lookup_slot slot)
{
    uint64_t at = slot.hash;
    while (lookup->slots[at & lookup->mask].item)
        at++;
    lookup->slots[at & lookup->mask] = slot;
    lookup->count++;
}

bool lookup_add(struct lookup *lookup, struct arena *arena, uint64_t hash, void *item)
{
    size_t capacity = lookup->slots ? (size_t)lookup->mask + 1 : 0;
    if (3 * (size_t)lookup->count >= 2 * capacity) {
        size_t larger = capacity ? 2 * capacity : FIRST_CAPACITY;
        struct lookup grown = {arena_allocate(arena, larger * sizeof *grown.slots),
                               (uint32_t)(larger - 1), 0};
        if (!grown.slots)
            return false;
        for (size_t i = 0; i < capacity; i++)
            if (lookup->slots[i].item)
                place(&grown, lookup->slots[i]);
        *lookup = grown;
    }
    place(lookup, (struct lookup_slot){hash, item});
    return true;
}
