/* Remembers the site and size of small blocks in a table that all threads share. Their records then
 * need no address, which is what compresses worst. A block that finds no place here is recorded by
 * its address instead. */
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
#define LEDGER_ROW_LENGTH 8
#define LEDGER_FOREIGN_ADDRESS_BITS UINT64_C(0xffff800000000007)

/* A program with very many blocks goes on in a larger table. Earlier blocks stay in the first. */
#define LEDGER_FIRST_ROWS 65536
#define LEDGER_LATER_ROWS 262144

/* Keeps a place while its block is being resized. */
#define LEDGER_RESERVED 1

/* The site of the profiler's own blocks. */
#define OWN_SITE 0

typedef _Atomic uint64_t ledger_place;
typedef ledger_place ledger_row[LEDGER_ROW_LENGTH];

extern HIDDEN ledger_row ledger_first_rows[LEDGER_FIRST_ROWS];
extern HIDDEN ledger_row *_Atomic ledger_later_rows; /* NULL until they are needed */

/* For a block that goes by its address: 1 as it is allocated, and -1 as it is freed. */
void ledger_count_outsider(int change);

/* The arenas of threads start at multiples of a large power of two, and must not share rows. So
 * each 8 MiB of addresses start further on, by the golden ratio of the rows. */
ALWAYS_INLINE ledger_place *ledger_first_row(uint64_t address)
{
    return ledger_first_rows[((address >> 7) + (address >> 23) * 40503) % LEDGER_FIRST_ROWS];
}

ALWAYS_INLINE ledger_place *ledger_later_row(ledger_row *rows, uint64_t address)
{
    return rows[((address >> 7) + (address >> 23) * 162013) % LEDGER_LATER_ROWS];
}

ALWAYS_INLINE ledger_place *ledger_row_for_new(uint64_t address)
{
    ledger_row *later = ledger_later_rows;
    return UNLIKELY(later) ? ledger_later_row(later, address) : ledger_first_row(address);
}

ALWAYS_INLINE ledger_place *ledger_choice(ledger_place *row, uint64_t address, size_t attempt)
{
    return &row[((address >> 4) + attempt) % LEDGER_ROW_LENGTH];
}

/* Lets the row arrive during other work. The first table is mostly in the cache anyway. */
ALWAYS_INLINE void ledger_expect(uint64_t address)
{
    ledger_row *later = ledger_later_rows;
    if (UNLIKELY(later))
        __builtin_prefetch((const void *)ledger_later_row(later, address), 1);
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
    ledger_place *row = ledger_row_for_new(address);
    for (size_t i = 0; i < LEDGER_ROW_LENGTH; i++) {
        ledger_place *place = ledger_choice(row, address, i);
        /* The first is tried unread, so that a new page faults once and not twice. */
        if ((i == 0 || !LOAD(*place)) &&
            atomic_compare_exchange_strong(place, &(uint64_t){0}, entry))
            return entry;
    }
    return 0;
}

ALWAYS_INLINE ledger_place *ledger_find_in(ledger_place *row, uint64_t address)
{
    for (size_t i = 0; i < LEDGER_ROW_LENGTH; i++)
        if (LOAD(*ledger_choice(row, address, i)) >> LEDGER_TAG_SHIFT == ledger_tag(address))
            return ledger_choice(row, address, i);
    return NULL;
}

/* NULL if absent. Only the thread that frees the block may change its place. */
ALWAYS_INLINE ledger_place *ledger_find(uint64_t address)
{
    if (address & LEDGER_FOREIGN_ADDRESS_BITS)
        return NULL;
    ledger_place *first = ledger_first_row(address);
    ledger_row *later = ledger_later_rows;
    if (LIKELY(!later))
        return ledger_find_in(first, address);
    ledger_place *place = ledger_find_in(ledger_later_row(later, address), address);
    return place ? place : ledger_find_in(first, address);
}

#endif
