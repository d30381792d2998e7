#include "pprof/replay/in_order.h"

#include <stdlib.h>

#define MOST_HELD ((size_t)1 << 20)
#define DIGIT_BITS 11
#define DIGITS (1u << DIGIT_BITS)

struct stub {
    uint64_t time; /* since the earliest */
    size_t index;
};

static trace_time time_at(const void *records, size_t index, size_t size)
{
    trace_time time;
    memcpy(&time, (const char *)records + index * size, sizeof time);
    return time;
}

/* A radix sort. Frees the stubs, and returns them in order. */
static struct stub *sort_stubs(struct stub *stubs, size_t count, uint64_t latest)
{
    struct stub *spare = allocate(count, sizeof *spare);
    for (unsigned shift = 0; shift < 64 && latest >> shift; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(stubs[i].time >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[(stubs[i].time >> shift) % DIGITS]++] = stubs[i];
        struct stub *sorted = spare;
        spare = stubs;
        stubs = sorted;
    }
    free(spare);
    return stubs;
}

void sort_by_time(void *records, size_t count, size_t size,
                  int (*compare)(const void *first, const void *second))
{
    if (count < 2)
        return;
    trace_time earliest = END_OF_TIME, latest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        trace_time time = time_at(records, i, size);
        earliest = time < earliest ? time : earliest;
        latest = time > latest ? time : latest;
    }
    struct stub *stubs = allocate(count, sizeof *stubs);
    for (size_t i = 0; i < count; i++)
        stubs[i] = (struct stub){(uint64_t)time_at(records, i, size) - (uint64_t)earliest, i};
    stubs = sort_stubs(stubs, count, (uint64_t)latest - (uint64_t)earliest);

    char *sorted = allocate(count, size);
    for (size_t i = 0; i < count; i++)
        memcpy(sorted + i * size, (char *)records + stubs[i].index * size, size);
    for (size_t first = 0, end; compare && first < count; first = end) {
        for (end = first + 1; end < count && stubs[end].time == stubs[first].time;)
            end++;
        if (end - first > 1)
            qsort(sorted + first * size, end - first, size, compare);
    }
    memcpy(records, sorted, count * size);
    free(sorted);
    free(stubs);
}

void in_order_add(struct in_order *queue, struct cursor records)
{
    size_t added = cursor_left(&records) / queue->size;
    if (added == 0)
        return;
    queue->records = reserve(queue->records, &queue->capacity, queue->count + added, queue->size);
    memcpy(queue->records + queue->count * queue->size, records.at, added * queue->size);
    for (; added > 0; added--, queue->count++) {
        trace_time time = time_at(queue->records, queue->count, queue->size);
        if (queue->count == 0 || time < queue->earliest)
            queue->earliest = time;
    }
}

void in_order_release(struct in_order *queue, struct headway headway)
{
    if (queue->count == 0 || (queue->earliest >= headway.settled && queue->count <= MOST_HELD))
        return;
    sort_by_time(queue->records, queue->count, queue->size, queue->compare);
    size_t due = 0;
    while (due < queue->count && time_at(queue->records, due, queue->size) < headway.settled)
        due++;
    if (queue->count - due > MOST_HELD)
        while (queue->count - due > MOST_HELD / 2 &&
               time_at(queue->records, due, queue->size) < headway.read_until)
            due++;
    for (size_t i = 0; i < due; i++)
        queue->pass_on(queue->state, queue->records + i * queue->size);
    queue->count -= due;
    memmove(queue->records, queue->records + due * queue->size, queue->count * queue->size);
    if (queue->count)
        queue->earliest = time_at(queue->records, 0, queue->size);
}

void in_order_free(struct in_order *queue)
{
    free(queue->records);
}

static void take(void *queue, struct cursor records)
{
    in_order_add(queue, records);
}

static bool advance(void *state, struct headway headway)
{
    struct in_order *queue = state;
    if (queue->is_prompt)
        headway.settled = headway.read_until;
    in_order_release(queue, headway);
    return !queue->is_closed;
}

void in_order_replay(struct in_order *queue, struct replay *replay)
{
    replay->state = queue;
    replay->take = take;
    replay->advance = advance;
    replay_run(replay);
    in_order_free(queue);
}
