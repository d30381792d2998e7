#include "lib/heap/table.h"

#define FIRST_CAPACITY 256

static bool grow(struct table *table)
{
    size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    struct table grown = {pages_take_now(capacity * sizeof *grown.slots), capacity, table->count};
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].value)
            *table_slot(&grown, table->slots[i].key) = table->slots[i];
    pages_return(table->slots, table->capacity * sizeof *table->slots);
    *table = grown;
    return true;
}

bool table_set(struct table *table, uint64_t key, uintptr_t value)
{
    if (3 * table->count >= 2 * table->capacity && !grow(table))
        return false;
    struct table_slot *slot = table_slot(table, key);
    table->count += !slot->value;
    *slot = (struct table_slot){key, value};
    return true;
}
