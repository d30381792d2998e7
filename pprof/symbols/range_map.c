#include "pprof/symbols/range_map.h"

#include <stdbool.h>
#include <stdlib.h>

#include "pprof/util/order.h"

void range_map_add(struct range_map *map, uint64_t start, uint64_t end, size_t value)
{
    if (start < end)
        LIST_APPEND(map->ranges,
                    ((struct address_range){.start = start, .end = end, .value = value}));
}

static int by_start(const void *first, const void *second)
{
    const struct address_range *a = first, *b = second;
    return COMPARE(a->start, b->start);
}

void range_map_sort(struct range_map *map)
{
    struct address_range *ranges = map->ranges.items;
    if (map->ranges.count == 0)
        return;
    qsort(ranges, map->ranges.count, sizeof *ranges, by_start);
    uint64_t reach = 0;
    for (size_t i = 0; i < map->ranges.count; i++) {
        if (ranges[i].end > reach)
            reach = ranges[i].end;
        ranges[i].reach = reach;
    }
}

void range_map_free(struct range_map *map)
{
    free(map->ranges.items);
    *map = (struct range_map){0};
}

static size_t count_starting_up_to(const struct range_map *map, uint64_t address)
{
    size_t low = 0, high = map->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (map->ranges.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct address_range *search(const struct range_map *map, uint64_t address,
                                          bool highest)
{
    const struct address_range *best = NULL;
    for (size_t i = count_starting_up_to(map, address); i-- > 0;) {
        const struct address_range *range = &map->ranges.items[i];
        if (range->reach <= address)
            break;
        if (range->end > address && (!best || (range->value > best->value) == highest))
            best = range;
    }
    return best;
}

const struct address_range *range_map_lowest(const struct range_map *map, uint64_t address)
{
    return search(map, address, false);
}

const struct address_range *range_map_highest(const struct range_map *map, uint64_t address)
{
    return search(map, address, true);
}
