#include "pprof/util/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/hash.h"
#include "pprof/util/order.h"

#define FEWEST_SLOTS 64

static size_t row_size(const struct ledger *ledger)
{
    return sizeof(struct ledger_row) + ledger->value_size;
}

static struct ledger_row *row_at(const struct ledger *ledger, size_t index)
{
    return (struct ledger_row *)(ledger->rows + index * row_size(ledger));
}

static struct ledger_row *row_in(const struct ledger *ledger, uint64_t slot)
{
    return row_at(ledger, (uint32_t)slot - 1);
}

static uint32_t hash_of(const struct ledger_key *key)
{
    uint64_t hash = hash_mix(hash_mix(hash_mix(0, key->first), key->second), key->third);
    return (uint32_t)hash;
}

static uint64_t *slot_for(const struct ledger *ledger, const struct ledger_key *key, uint32_t hash)
{
    size_t mask = ledger->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint64_t slot = ledger->slots[at];
        if (!slot ||
            (slot >> 32 == hash && memcmp(&row_in(ledger, slot)->key, key, sizeof *key) == 0))
            return &ledger->slots[at];
    }
}

static void add_slots(struct ledger *ledger)
{
    size_t count = ledger->slot_count ? 2 * ledger->slot_count : FEWEST_SLOTS;
    uint64_t *slots = allocate(count, sizeof *slots);
    for (size_t i = 0; i < ledger->slot_count; i++) {
        size_t at = ledger->slots[i] >> 32;
        while (ledger->slots[i] && slots[at & (count - 1)])
            at++;
        if (ledger->slots[i])
            slots[at & (count - 1)] = ledger->slots[i];
    }
    free(ledger->slots);
    ledger->slots = slots;
    ledger->slot_count = count;
}

void *ledger_enter(struct ledger *ledger, const struct ledger_key *key, bool *added)
{
    if (2 * ledger->count >= ledger->slot_count)
        add_slots(ledger);
    uint32_t hash = hash_of(key);
    uint64_t *slot = slot_for(ledger, key, hash);
    *added = !*slot;
    if (*slot)
        return row_in(ledger, *slot) + 1;

    uint32_t number = ledger->first_free;
    if (number) {
        ledger->first_free = row_at(ledger, number - 1)->next_free;
    } else {
        number = (uint32_t)++ledger->row_count;
        ledger->rows = reserve(ledger->rows, &ledger->row_capacity, number, row_size(ledger));
    }
    ledger->count++;
    *slot = two_halves(hash, number);
    struct ledger_row *row = row_in(ledger, *slot);
    *row = (struct ledger_row){*key, hash, NO_INDEX};
    return row + 1;
}

void *ledger_get(struct ledger *ledger, const struct ledger_key *key)
{
    bool added;
    void *value = ledger_enter(ledger, key, &added);
    return added ? memset(value, 0, ledger->value_size) : value;
}

void *ledger_find(const struct ledger *ledger, const struct ledger_key *key)
{
    uint64_t slot = ledger->count ? *slot_for(ledger, key, hash_of(key)) : 0;
    return slot ? row_in(ledger, slot) + 1 : NULL;
}

void ledger_remove(struct ledger *ledger, void *value)
{
    struct ledger_row *row = (struct ledger_row *)value - 1;
    size_t mask = ledger->slot_count - 1, hole = row->hash & mask;
    while (row_in(ledger, ledger->slots[hole]) != row)
        hole = (hole + 1) & mask;
    row->next_free = ledger->first_free;
    ledger->first_free = (uint32_t)ledger->slots[hole];
    ledger->count--;

    /* Later slots move up, unless that would put them before the place where a search starts. */
    for (size_t at = (hole + 1) & mask; ledger->slots[at]; at = (at + 1) & mask) {
        size_t home = ledger->slots[at] >> 32;
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            ledger->slots[hole] = ledger->slots[at];
            hole = at;
        }
    }
    ledger->slots[hole] = 0;
}

void *ledger_next(const struct ledger *ledger, size_t *position)
{
    while (*position < ledger->row_count) {
        struct ledger_row *row = row_at(ledger, (*position)++);
        if (row->next_free == NO_INDEX)
            return row + 1;
    }
    return NULL;
}

static int compare_keys(const void *first, const void *second)
{
    const struct ledger_key *a = ledger_key_of(*(void *const *)first);
    const struct ledger_key *b = ledger_key_of(*(void *const *)second);
    return a->first != b->first     ? COMPARE(a->first, b->first)
           : a->second != b->second ? COMPARE(a->second, b->second)
                                    : COMPARE(a->third, b->third);
}

void **ledger_sorted(const struct ledger *ledger)
{
    void **values = allocate(ledger->count, sizeof *values);
    for (size_t i = 0, position = 0; i < ledger->count; i++)
        values[i] = ledger_next(ledger, &position);
    qsort(values, ledger->count, sizeof *values, compare_keys);
    return values;
}

void ledger_clear(struct ledger *ledger)
{
    free(ledger->rows);
    free(ledger->slots);
    *ledger = (struct ledger){.value_size = ledger->value_size};
}
