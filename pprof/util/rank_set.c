#include "pprof/util/rank_set.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/buffer.h"

#define RANGES_IN_A_PHRASE 12

/* The first range that ends at or after the rank. */
static size_t range_reaching(const struct rank_set *set, uint32_t rank)
{
    size_t low = 0;
    for (size_t high = set->ranges.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (set->ranges.items[middle].last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void rank_set_add(struct rank_set *set, uint32_t first, uint32_t last)
{
    LIST_RESERVE(set->ranges, set->ranges.count + 1);
    struct rank_range *ranges = set->ranges.items;
    size_t from = range_reaching(set, first ? first - 1 : 0);
    size_t to = from;
    for (; to < set->ranges.count && ranges[to].first <= (uint64_t)last + 1; to++) {
        first = ranges[to].first < first ? ranges[to].first : first;
        last = ranges[to].last > last ? ranges[to].last : last;
    }
    memmove(ranges + from + 1, ranges + to, (set->ranges.count - to) * sizeof *ranges);
    ranges[from] = (struct rank_range){first, last};
    set->ranges.count += from + 1 - to;
}

void rank_set_join(struct rank_set *set, const struct rank_set *added)
{
    struct rank_set joined = {0};
    for (size_t i = 0, j = 0; i < set->ranges.count || j < added->ranges.count;) {
        bool own =
            j == added->ranges.count ||
            (i < set->ranges.count && set->ranges.items[i].first < added->ranges.items[j].first);
        struct rank_range next = own ? set->ranges.items[i++] : added->ranges.items[j++];
        rank_set_add(&joined, next.first, next.last);
    }
    rank_set_free(set);
    *set = joined;
}

static bool parse_rank(const char **text, uint32_t *rank)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    unsigned long long number = strtoull(*text, &end, 10);
    *text = end;
    *rank = (uint32_t)number;
    return number <= INT32_MAX;
}

bool rank_set_parse(struct rank_set *set, const char *text)
{
    do {
        uint32_t first;
        if (!parse_rank(&text, &first))
            return false;
        uint32_t last = first;
        if (*text == '-') {
            text++;
            if (!parse_rank(&text, &last) || last < first)
                return false;
        }
        rank_set_add(set, first, last);
    } while (*text++ == ',');
    return text[-1] == '\0';
}

bool rank_set_has(const struct rank_set *set, uint32_t rank)
{
    size_t at = range_reaching(set, rank);
    return at < set->ranges.count && set->ranges.items[at].first <= rank;
}

const char *rank_set_text(const struct rank_set *set, size_t range_limit, struct pool *pool)
{
    struct buffer text = {0};
    for (size_t i = 0; i < set->ranges.count && i < range_limit; i++) {
        struct rank_range range = set->ranges.items[i];
        buffer_printf(&text, "%s%u", i ? "," : "", range.first);
        if (range.last > range.first)
            buffer_printf(&text, "-%u", range.last);
    }
    if (set->ranges.count > range_limit)
        buffer_append_text(&text, ",...");
    return pool_take_text(pool, &text);
}

const char *rank_set_phrase(const struct rank_set *set, struct pool *pool)
{
    bool single = set->ranges.count == 1 && set->ranges.items[0].first == set->ranges.items[0].last;
    return pool_printf(pool, "rank%s %s", single ? "" : "s",
                       rank_set_text(set, RANGES_IN_A_PHRASE, pool));
}

void rank_set_free(struct rank_set *set)
{
    free(set->ranges.items);
    *set = (struct rank_set){0};
}
