#include "pprof/convert/pending.h"

#include <stdlib.h>

#include "lib/base/hash.h"
#include "pprof/util/memory.h"

static struct operation *slot_for(const struct pending *pending, uint64_t key)
{
    size_t mask = pending->slot_count - 1, at = hash_bytes(&key, sizeof key) & mask;
    while (pending->slots[at].is_open && pending->slots[at].key != key)
        at = (at + 1) & mask;
    return &pending->slots[at];
}

void pending_put(struct pending *pending, uint64_t key, const struct event *event, uint64_t place)
{
    if (2 * pending->count >= pending->slot_count) {
        struct pending old = *pending;
        pending->slot_count = old.slot_count ? 2 * old.slot_count : 16;
        pending->slots = allocate(pending->slot_count, sizeof *pending->slots);
        for (size_t i = 0; i < old.slot_count; i++)
            if (old.slots[i].is_open)
                *slot_for(pending, old.slots[i].key) = old.slots[i];
        free(old.slots);
    }
    struct operation *slot = slot_for(pending, key);
    pending->count += !slot->is_open;
    *slot = (struct operation){key, true, place, *event};
}

struct operation pending_take(struct pending *pending, uint64_t key)
{
    struct operation *slot = pending->count ? slot_for(pending, key) : NULL;
    if (!slot || !slot->is_open)
        return (struct operation){0};
    struct operation taken = *slot;
    slot->is_open = false;
    pending->count--;
    /* Those that follow may have been pushed past the slot. */
    size_t mask = pending->slot_count - 1;
    for (size_t at = (size_t)(slot - pending->slots + 1) & mask; pending->slots[at].is_open;
         at = (at + 1) & mask) {
        struct operation moved = pending->slots[at];
        pending->slots[at].is_open = false;
        *slot_for(pending, moved.key) = moved;
    }
    return taken;
}

void pending_clear(struct pending *pending)
{
    free(pending->slots);
    *pending = (struct pending){0};
}
