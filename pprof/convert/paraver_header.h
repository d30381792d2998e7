/* The first line of a .prv file. The tasks of all applications are numbered as one job's ranks. */
#ifndef PPROF_CONVERT_PARAVER_HEADER_H
#define PPROF_CONVERT_PARAVER_HEADER_H

#include "pprof/import/span.h"
#include "pprof/trace/event.h"
#include "pprof/util/memory.h"

struct paraver_task {
    int64_t threads, node; /* nodes count from 1 */
    int64_t first_row;     /* among all threads */
    uint32_t application;
};

struct paraver_header {
    trace_time length, unit;
    LIST(struct paraver_task) tasks;
    LIST(uint32_t) first_ranks; /* of each application, and then the number of ranks */
};

/* Start with all zeros. NULL, or the part of the line that is wrong. */
const char *paraver_header_parse(struct paraver_header *header, struct span line);
void paraver_header_free(struct paraver_header *header);

/* Applications and tasks count from 1. False if there is no such task. */
bool paraver_rank(const struct paraver_header *header, int64_t application, int64_t task,
                  uint32_t *rank);

/* Takes blanks and an integer. Those from 2^63 to 2^64 come out negative. */
static inline bool paraver_take_number(struct span *span, int64_t *number)
{
    const char *at = span->at;
    while (at < span->end && (*at == ' ' || *at == '\t'))
        at++;
    bool is_negative = at < span->end && *at == '-';
    const char *digits = at += is_negative;
    uint64_t value = 0;
    for (; at < span->end && *at >= '0' && *at <= '9'; at++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *at - '0', &value))
            return false;
    if (at == digits)
        return false;
    *number = (int64_t)(is_negative ? 0 - value : value);
    span->at = at;
    return true;
}

#endif
