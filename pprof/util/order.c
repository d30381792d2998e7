#include "pprof/util/order.h"

#include <stdlib.h>

#include "pprof/util/memory.h"

struct ordering {
    order_rule *rule;
    const void *things;
};

static int compare_numbers(const void *first, const void *second, void *context)
{
    const struct ordering *ordering = context;
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    int order = ordering->rule(a, b, ordering->things);
    return order ? order : COMPARE(a, b);
}

size_t *order_by(order_rule *rule, const void *things, size_t count)
{
    size_t *order = allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_numbers, &(struct ordering){rule, things});
    return order;
}
