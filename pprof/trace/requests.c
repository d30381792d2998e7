#include "pprof/trace/requests.h"

#include <stdlib.h>

#include "lib/base/hash.h"
#include "pprof/util/memory.h"

static size_t home_of(const struct request_table *table, uint64_t request)
{
    return hash_mix(0, request) & (table->capacity - 1);
}

static size_t place_of(const struct request_table *table, uint64_t request)
{
    size_t at = home_of(table, request);
    while (table->slots[at].request && table->slots[at].request != request)
        at = (at + 1) & (table->capacity - 1);
    return at;
}

static void grow(struct request_table *table)
{
    struct request_table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 64;
    table->slots = allocate(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].request)
            table->slots[place_of(table, old.slots[i].request)] = old.slots[i];
    free(old.slots);
}

void request_table_put(struct request_table *table, struct request_half half)
{
    if (half.request == 0)
        return;
    if (4 * table->count >= table->capacity)
        grow(table);
    struct request_half *slot = &table->slots[place_of(table, half.request)];
    table->count += slot->request == 0;
    *slot = half;
}

bool request_table_take(struct request_table *table, uint64_t request, struct request_half *half)
{
    if (table->count == 0)
        return false;
    size_t hole = place_of(table, request), mask = table->capacity - 1;
    if (table->slots[hole].request == 0)
        return false;
    *half = table->slots[hole];
    table->count--;
    for (size_t at = (hole + 1) & mask; table->slots[at].request; at = (at + 1) & mask)
        if (((at - home_of(table, table->slots[at].request)) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    table->slots[hole].request = 0;
    return true;
}
