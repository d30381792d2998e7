/* Remembers the site and size of small blocks in a table of fixed size that all threads share.
 * Their records then need no address, which is what compresses worst. A block that finds no place
 * here is recorded by its address instead. */
#ifndef HEAP_LEDGER_H
#define HEAP_LEDGER_H

#include <stdbool.h>
#include <stddef.h>

#include "lib/base/compiler.h"

/* An entry holds, from the top: a set bit, the part of the address that the row does not tell, the
 * site and the size. Neighbours in memory are neighbours in the table. */
#define LEDGER_SIZE_BITS 17
#define LEDGER_SITE_BITS 18
#define LEDGER_TAG_SHIFT (LEDGER_SIZE_BITS + LEDGER_SITE_BITS)
#define LEDGER_ROWS 65536
#define LEDGER_ROW_LENGTH 8
#define LEDGER_FOREIGN_ADDRESS_BITS UINT64_C(0xffff800000000007)

/* Keeps a place while its block is being resized. */
#define LEDGER_RESERVED 1

/* The site of the profiler's own blocks. */
#define OWN_SITE 0

typedef _Atomic uint64_t ledger_place;

extern HIDDEN ledger_place ledger[LEDGER_ROWS][LEDGER_ROW_LENGTH];

/* The arenas of threads start at multiples of a large power of two, and must not share rows. */
ALWAYS_INLINE ledger_place *ledger_choice(uint64_t address, size_t attempt)
{
    ledger_place *row = ledger[((address >> 7) + (address >> 23) * 40503) % LEDGER_ROWS];
    return &row[((address >> 4) + attempt) % LEDGER_ROW_LENGTH];
}

ALWAYS_INLINE uint64_t ledger_tag(uint64_t address)
{
    return UINT64_C(1) << 28 | address >> 23 << 4 | (address >> 3 & 15);
}

ALWAYS_INLINE uint32_t ledger_site(uint64_t entry)
{
    return entry >> LEDGER_SIZE_BITS & ((1 << LEDGER_SITE_BITS) - 1);
}

ALWAYS_INLINE uint32_t ledger_size(uint64_t entry)
{
    return entry & ((1 << LEDGER_SIZE_BITS) - 1);
}

/* The new entry, or 0 if it has no place. */
ALWAYS_INLINE uint64_t ledger_enter(uint64_t address, uint64_t site, uint64_t size)
{
    if ((address & LEDGER_FOREIGN_ADDRESS_BITS) | site >> LEDGER_SITE_BITS |
        size >> LEDGER_SIZE_BITS)
        return 0;
    uint64_t entry = ledger_tag(address) << LEDGER_TAG_SHIFT | site << LEDGER_SIZE_BITS | size;
    for (size_t i = 0; i < LEDGER_ROW_LENGTH; i++) {
        ledger_place *place = ledger_choice(address, i);
        /* The first is tried unread, so that a new page faults once and not twice. */
        if ((i == 0 || !LOAD(*place)) &&
            atomic_compare_exchange_strong(place, &(uint64_t){0}, entry))
            return entry;
    }
    return 0;
}

/* NULL if absent. Only the thread that frees the block may change its place. */
ALWAYS_INLINE ledger_place *ledger_find(uint64_t address)
{
    if (address & LEDGER_FOREIGN_ADDRESS_BITS)
        return NULL;
    for (size_t i = 0; i < LEDGER_ROW_LENGTH; i++)
        if (LOAD(*ledger_choice(address, i)) >> LEDGER_TAG_SHIFT == ledger_tag(address))
            return ledger_choice(address, i);
    return NULL;
}

#endif
