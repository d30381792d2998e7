/* Compares values, and sorts the numbers of things that have to stay in place. */
#ifndef PPROF_UTIL_ORDER_H
#define PPROF_UTIL_ORDER_H

#include <stddef.h>

/* Negative if `a` is the smaller, as qsort() wants it. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Negative if thing `a` belongs before thing `b`. */
typedef int order_rule(size_t a, size_t b, const void *things);

/* The numbers below `count`, with those of equal things rising. free() them. */
size_t *order_by(order_rule *rule, const void *things, size_t count);

static inline int largest_first(double a, double b)
{
    return COMPARE(b, a);
}

#endif
