#include "pprof/sample/objects.h"

#include <stdlib.h>

static bool covers(const struct tenancy *tenancy, uint64_t address)
{
    return address - tenancy->object.start < tenancy->object.size;
}

static bool holds(const struct tenancy *tenancy, uint64_t address, int64_t tick)
{
    return tenancy && covers(tenancy, address) && tenancy->first <= tick && tick <= tenancy->last;
}

const struct data_object *module_holding(const struct address_space *space, uint64_t address,
                                         int64_t tick)
{
    const struct data_object *nearest = NULL;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < space->modules.count; i++) {
        const struct tenancy *module = &space->modules.items[i];
        if (!covers(module, address))
            continue;
        int64_t distance = tick < module->first  ? module->first - tick
                           : tick > module->last ? tick - module->last
                                                 : 0;
        if (distance <= least)
            nearest = distance < least ? &module->object : NULL;
        least = distance < least ? distance : least;
    }
    return nearest;
}

/* The place of the first block that ends after the address. */
static size_t place_of(const struct object_search *search, uint64_t address)
{
    size_t first = 0;
    for (size_t end = search->latest.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        const struct data_object *block = &search->latest.items[middle]->object;
        if (block->start + block->size <= address)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void begin_block(struct object_search *search, const struct tenancy *block)
{
    size_t first = place_of(search, block->object.start), end = first;
    const struct tenancy **latest = LIST_RESERVE(search->latest, search->latest.count + 1);
    while (end < search->latest.count &&
           latest[end]->object.start < block->object.start + block->object.size)
        end++;
    memmove(latest + first + 1, latest + end,
            (search->latest.count - end) * sizeof(const struct tenancy *));
    search->latest.count += first + 1 - end;
    latest[first] = block;
}

const struct data_object *object_search_find(struct object_search *search, uint64_t address,
                                             int64_t tick, bool is_in_module)
{
    static const struct data_object unknown = {
        .stack = NO_INDEX, .module = NO_INDEX, .thread = NO_INDEX};
    const struct address_space *space = search->space;
    while (search->blocks_begun < space->blocks.count &&
           space->blocks.items[search->blocks_begun].first <= tick)
        begin_block(search, &space->blocks.items[search->blocks_begun++]);
    if (holds(search->last_stack, address, tick))
        return &search->last_stack->object;
    size_t place = place_of(search, address);
    if (place < search->latest.count && holds(search->latest.items[place], address, tick))
        return &search->latest.items[place]->object;
    const struct data_object *module = is_in_module ? module_holding(space, address, tick) : NULL;
    for (size_t i = space->stacks.count; !module && i-- > 0;)
        if (holds(&space->stacks.items[i], address, tick))
            return &(search->last_stack = &space->stacks.items[i])->object;
    return module ? module : &unknown;
}

void object_search_free(struct object_search *search)
{
    free(search->latest.items);
}

void address_space_free(struct address_space *space)
{
    free(space->blocks.items);
    free(space->stacks.items);
    free(space->modules.items);
}
