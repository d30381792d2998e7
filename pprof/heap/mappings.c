#include "pprof/heap/mappings.h"

#include <search.h>
#include <stdlib.h>

#include "pprof/util/memory.h"

struct range {
    uint64_t start, end;
};

/* Ranges that overlap count as equal, and no two in the tree do. */
static int compare(const void *first, const void *second)
{
    const struct range *a = first;
    const struct range *b = second;
    return (a->start >= b->end) - (a->end <= b->start);
}

static void insert(struct mappings *mappings, struct range range)
{
    if (range.start >= range.end)
        return;
    struct range *copy = allocate(1, sizeof *copy);
    *copy = range;
    if (!tsearch(copy, &mappings->tree, compare))
        out_of_memory();
    mappings->bytes += range.end - range.start;
}

void mappings_add(struct mappings *mappings, uint64_t start, uint64_t size)
{
    mappings_remove(mappings, start, size);
    insert(mappings, (struct range){start, start + size});
    if (mappings->bytes > mappings->peak_bytes)
        mappings->peak_bytes = mappings->bytes;
}

bool mappings_remove(struct mappings *mappings, uint64_t start, uint64_t size)
{
    struct range hole = {start, start + size};
    bool found = false;
    for (struct range **node;
         hole.start < hole.end && (node = tfind(&hole, &mappings->tree, compare)); found = true) {
        struct range *stored = *node, old = *stored;
        tdelete(stored, &mappings->tree, compare);
        free(stored);
        mappings->bytes -= old.end - old.start;
        insert(mappings, (struct range){old.start, hole.start});
        insert(mappings, (struct range){hole.end, old.end});
    }
    return found;
}

void mappings_free(struct mappings *mappings)
{
    tdestroy(mappings->tree, free);
}
