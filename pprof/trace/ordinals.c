#include "pprof/trace/ordinals.h"

#include <stdlib.h>

#include "pprof/util/order.h"

void uncertain_receives_add(struct uncertain_receives *receives, const struct event *event)
{
    LIST_APPEND(receives->list, (struct uncertain_receive){event->message.peer, event->message.tag,
                                                           event->message.communicator,
                                                           event->request, event->message.ordinal});
}

static int by_channel(const struct uncertain_receive *a, const struct uncertain_receive *b)
{
    if (a->peer != b->peer)
        return COMPARE(a->peer, b->peer);
    return a->tag != b->tag ? COMPARE(a->tag, b->tag) : COMPARE(a->communicator, b->communicator);
}

static int by_channel_and_ordinal(const void *first, const void *second)
{
    const struct uncertain_receive *a = first, *b = second;
    int order = by_channel(a, b);
    return order ? order : COMPARE(a->ordinal, b->ordinal);
}

static int by_request(const void *first, const void *second)
{
    const struct settled_ordinal *a = first, *b = second;
    return a->request != b->request ? COMPARE(a->request, b->request)
                                    : COMPARE(a->ordinal, b->ordinal);
}

struct settled_ordinal *uncertain_receives_settle(struct uncertain_receives *receives,
                                                  size_t *count, struct pool *pool)
{
    struct uncertain_receive *all = receives->list.items;
    size_t total = receives->list.count;
    struct settled_ordinal *settled = pool_allocate(pool, total, sizeof *settled);
    *count = 0;
    if (total == 0)
        return settled;
    qsort(all, total, sizeof *all, by_channel_and_ordinal);
    for (size_t first = 0, end = 0; first < total; first = end) {
        for (; end < total && by_channel(&all[first], &all[end]) == 0; end++)
            settled[end] = (struct settled_ordinal){all[end].request, all[end].ordinal};
        qsort(&settled[first], end - first, sizeof *settled, by_request);
        for (size_t i = first; i < end; i++)
            if (settled[i].ordinal != all[i].ordinal)
                settled[(*count)++] = (struct settled_ordinal){settled[i].request, all[i].ordinal};
    }
    qsort(settled, *count, sizeof *settled, by_request);
    return settled;
}
