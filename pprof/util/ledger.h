/* A hash table with keys of three words. Unlike a map it can forget, and reuses the room. */
#ifndef PPROF_UTIL_LEDGER_H
#define PPROF_UTIL_LEDGER_H

#include <stdbool.h>

#include "pprof/util/map.h"

struct ledger_key {
    uint64_t first, second, third;
};

struct ledger_row {
    struct ledger_key key;
    uint32_t hash;
    uint32_t next_free; /* a row plus 1, or 0; NO_INDEX while the row is in use */
};

/* Start with all zeros but for `value_size`, a multiple of 8. */
struct ledger {
    size_t value_size;
    size_t count;
    char *rows; /* each is followed by its value */
    size_t row_count, row_capacity;
    uint32_t first_free;
    uint64_t *slots; /* a hash, above a row plus 1 */
    size_t slot_count;
};

static inline uint64_t two_halves(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The key's value, which is undefined if `added`. Values move when a key is added. */
void *ledger_enter(struct ledger *ledger, const struct ledger_key *key, bool *added);

/* The same, but a new key gets a value of zeros. */
void *ledger_get(struct ledger *ledger, const struct ledger_key *key);

/* NULL if the key is not there. */
void *ledger_find(const struct ledger *ledger, const struct ledger_key *key);

/* The value stays readable until a key is added. */
void ledger_remove(struct ledger *ledger, void *value);

/* Gives each value and then NULL. Start with `position` at 0. Values may be removed meanwhile. */
void *ledger_next(const struct ledger *ledger, size_t *position);

/* The values in the order of their keys. Release the array with free(). */
void **ledger_sorted(const struct ledger *ledger);

static inline const struct ledger_key *ledger_key_of(const void *value)
{
    return &((const struct ledger_row *)value - 1)->key;
}

/* Releases everything and leaves the ledger ready for use. */
void ledger_clear(struct ledger *ledger);

#endif
