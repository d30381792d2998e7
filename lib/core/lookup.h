/* A hash index over items that are never removed. The caller compares the candidates. */
#ifndef CORE_LOOKUP_H
#define CORE_LOOKUP_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/core/arena.h"

struct lookup_slot {
    uint64_t hash;
    void *item;
};

/* All zeros is an empty index. */
struct lookup {
    struct lookup_slot *slots;
    uint32_t mask;
    uint32_t count;
};

/* The next item with this hash, or NULL. `probe` starts at 0. */
static inline void *lookup_next(const struct lookup *lookup, uint64_t hash, size_t *probe)
{
    if (!lookup->slots)
        return NULL;
    for (;;) {
        const struct lookup_slot *slot = &lookup->slots[(hash + (*probe)++) & lookup->mask];
        if (slot->hash == hash || !slot->item)
            return slot->item;
    }
}

bool lookup_add(struct lookup *lookup, struct arena *arena, uint64_t hash, void *item)
    SHARED(lookup_add);

#endif
