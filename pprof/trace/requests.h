/* Requests that are under way. Unlike a map, it can forget them. */
#ifndef PPROF_TRACE_REQUESTS_H
#define PPROF_TRACE_REQUESTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A call's half of a receive. */
struct request_half {
    uint64_t request; /* 0 in a free slot */
    uint32_t thread, node;
    uint64_t bytes;
};

/* All zeros is empty; free() its slots. */
struct request_table {
    struct request_half *slots;
    size_t count, capacity;
};

/* Replaces any half of the same request. */
void request_table_put(struct request_table *table, struct request_half half);
bool request_table_take(struct request_table *table, uint64_t request, struct request_half *half);

#endif
