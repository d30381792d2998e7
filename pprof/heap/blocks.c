#include "pprof/heap/blocks.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "lib/base/compiler.h"
#include "lib/base/hash.h"
#include "pprof/util/memory.h"

#define FIRST_CAPACITY 256
#define LARGE_PAGE ((uintptr_t)2 << 20)

static size_t home_of(const struct block_table *table, uint64_t address)
{
    return hash_mix(0, address) & (table->capacity - 1);
}

static struct heap_block *slot_for(const struct block_table *table, uint64_t address)
{
    size_t at = home_of(table, address);
    while (table->slots[at].address && table->slots[at].address != address)
        at = (at + 1) & (table->capacity - 1);
    return &table->slots[at];
}

static void grow(struct block_table *table)
{
    size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    struct block_table grown = {allocate(capacity, sizeof *grown.slots), capacity, table->count};
    /* The table is read at random, which is slow with small pages. */
    uintptr_t start = round_up((uintptr_t)grown.slots, LARGE_PAGE);
    if (start + LARGE_PAGE <= (uintptr_t)(grown.slots + capacity))
        madvise((void *)start, (uintptr_t)(grown.slots + capacity) - start, MADV_HUGEPAGE);
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].address)
            *slot_for(&grown, table->slots[i].address) = table->slots[i];
    free(table->slots);
    *table = grown;
}

struct heap_block block_table_put(struct block_table *table, struct heap_block block)
{
    if (!block.address)
        return (struct heap_block){0};
    if (3 * table->count >= 2 * table->capacity)
        grow(table);
    struct heap_block *slot = slot_for(table, block.address), replaced = *slot;
    table->count += !replaced.address;
    *slot = block;
    return replaced;
}

struct heap_block block_table_take(struct block_table *table, uint64_t address)
{
    struct heap_block *slot = table->count ? slot_for(table, address) : NULL;
    if (!slot || !slot->address)
        return (struct heap_block){0};
    struct heap_block taken = *slot;
    /* Later blocks move up into the hole, so that none is left to slow the search. */
    size_t mask = table->capacity - 1, hole = (size_t)(slot - table->slots);
    for (size_t at = (hole + 1) & mask; table->slots[at].address; at = (at + 1) & mask) {
        if (((at - home_of(table, table->slots[at].address)) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole].address = 0;
    table->count--;
    return taken;
}
