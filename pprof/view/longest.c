#include "pprof/view/longest.h"

#include <stdlib.h>

#include "pprof/util/order.h"

static int longer_first(const void *first, const void *second)
{
    const struct lasting *a = first, *b = second;
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    return COMPARE(a->arrival, b->arrival);
}

static void keep_first(struct longest *longest, size_t count)
{
    while (longest->things.count > count)
        buffer_free(&longest->things.items[--longest->things.count].record);
}

void longest_settle(struct longest *longest)
{
    if (longest->things.count)
        qsort(longest->things.items, longest->things.count, sizeof(struct lasting), longer_first);
    if (longest->things.count > longest->most)
        longest->too_short = longest->things.items[longest->most].length;
    keep_first(longest, longest->most);
}

void longest_add(struct longest *longest, trace_time length, struct cursor record)
{
    if (longest->seen++ >= longest->most && length <= longest->too_short)
        return;
    struct lasting thing = {.length = length, .arrival = longest->seen};
    buffer_append(&thing.record, record.at, cursor_left(&record));
    if (thing.record.failed)
        out_of_memory();
    LIST_APPEND(longest->things, thing);
    if (longest->things.count > 2 * longest->most)
        longest_settle(longest);
}

void longest_free(struct longest *longest)
{
    keep_first(longest, 0);
    free(longest->things.items);
}
