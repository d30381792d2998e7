#include "pprof/convert/pending.h"

void pending_put(struct pending *pending, uint64_t key, const struct event *event, uint64_t place)
{
    pending->beginnings.value_size = sizeof(struct beginning);
    *(struct beginning *)ledger_get(&pending->beginnings, &(struct ledger_key){.first = key}) =
        (struct beginning){true, place, *event};
}

struct beginning pending_take(struct pending *pending, uint64_t key)
{
    struct beginning *found = ledger_find(&pending->beginnings, &(struct ledger_key){.first = key});
    if (!found)
        return (struct beginning){0};
    ledger_remove(&pending->beginnings, found);
    return *found;
}

void pending_clear(struct pending *pending)
{
    ledger_clear(&pending->beginnings);
}
