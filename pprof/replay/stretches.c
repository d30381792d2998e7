#include "pprof/replay/stretches.h"

#include <stdlib.h>

#include "pprof/replay/job.h"
#include "pprof/util/order.h"

#define STRETCHES_IN_A_BLOCK 16384
/* It is quicker to read through fewer events than to start again after them. */
#define EVENTS_WORTH_SKIPPING 4000

struct follower {
    const struct trace_thread *thread;
    const struct stretch *next, *end;
    trace_time now, flushing_until;
    uint32_t node;
    struct ledger times;
};

static void charge(struct follower *follower, uint32_t node, trace_time time)
{
    if (time > 0)
        *(trace_time *)ledger_get(&follower->times,
                                  &(struct ledger_key){follower->next->thread, node, 0}) += time;
}

static void move_on(struct follower *follower, trace_time time)
{
    for (; follower->next < follower->end && follower->next->from < time; follower->next++) {
        trace_time from =
            follower->next->from > follower->now ? follower->next->from : follower->now;
        trace_time to = follower->next->to < time ? follower->next->to : time;
        if (follower->flushing_until > from) {
            trace_time flushed = follower->flushing_until < to ? follower->flushing_until : to;
            charge(follower, NODE_FLUSHING, flushed - from);
            from = flushed;
        }
        charge(follower, follower->node, to - from);
        if (follower->next->to > time)
            break;
    }
    follower->now = time;
}

static void read_through(struct follower *follower, const struct trace *trace)
{
    follower->now = follower->next->from;
    follower->node = NODE_UNTRACED;
    struct trace_reader *reader =
        trace_reader_open(trace, follower->next->thread, follower->now, follower->end[-1].to);
    const struct event *events;
    for (size_t count; (count = trace_reader_next(reader, &events));) {
        for (const struct event *event = events; event < events + count; event++) {
            if (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE &&
                event->kind != EVENT_FLUSH)
                continue;
            move_on(follower, event->time);
            if (event->kind == EVENT_FLUSH)
                follower->flushing_until = event->time + event->flush_duration;
            else if (event->kind == EVENT_ENTER)
                follower->node = event->node;
            else
                follower->node =
                    event->node ? follower->thread->nodes[event->node].parent : NODE_UNTRACED;
        }
    }
    trace_reader_close(reader);
    move_on(follower, END_OF_TIME);
}

static bool is_near(const struct trace_thread *thread, const struct stretch *stretch)
{
    return stretch->thread == stretch[-1].thread &&
           (double)(stretch->from - stretch[-1].to) * (double)thread->event_count <=
               EVENTS_WORTH_SKIPPING * (double)(thread->end - thread->start);
}

static void follow(const struct roster *roster, struct cursor task, struct buffer *result)
{
    size_t count = cursor_left(&task) / sizeof(struct stretch);
    struct stretch *stretches = allocate(count, sizeof *stretches);
    wire_take(&task, stretches, count * sizeof *stretches);
    struct follower follower = {.end = stretches, .times.value_size = sizeof(trace_time)};
    while (follower.end < stretches + count) {
        follower.next = follower.end++;
        follower.thread = &roster->trace->threads.items[follower.next->thread];
        follower.flushing_until = 0;
        while (follower.end < stretches + count && is_near(follower.thread, follower.end))
            follower.end++;
        read_through(&follower, roster->trace);
    }
    size_t position = 0;
    for (const trace_time *time; (time = ledger_next(&follower.times, &position));) {
        WIRE_PUT(result, *ledger_key_of(time));
        WIRE_PUT(result, *time);
    }
    ledger_clear(&follower.times);
    free(stretches);
}

const struct chore follow_chore = {"follow", follow};

struct following {
    const struct stretch *stretches;
    LIST(size_t) starts; /* of each block, and one more for the end */
    struct ledger *times;
};

static void describe(void *state, size_t block, struct buffer *task)
{
    const struct following *following = state;
    const size_t *start = &following->starts.items[block];
    buffer_append(task, following->stretches + *start,
                  (start[1] - *start) * sizeof(struct stretch));
}

static bool merge(void *state, size_t block, struct cursor result)
{
    (void)block;
    const struct following *following = state;
    while (cursor_left(&result)) {
        struct ledger_key key;
        trace_time time;
        WIRE_TAKE(&result, key);
        WIRE_TAKE(&result, time);
        *(trace_time *)ledger_get(following->times, &key) += time;
    }
    return true;
}

static int compare_stretches(const void *first, const void *second)
{
    const struct stretch *a = first, *b = second;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->from, b->from);
}

void stretches_follow(const struct trace *trace, bool is_shared, struct stretch *stretches,
                      size_t count, struct ledger *times)
{
    if (count == 0)
        return;
    qsort(stretches, count, sizeof *stretches, compare_stretches);
    struct following following = {.stretches = stretches, .times = times};
    for (size_t i = 0, start = 0; i < count; i++) {
        if (i == 0 || stretches[i].thread != stretches[start].thread ||
            i - start == STRETCHES_IN_A_BLOCK) {
            LIST_APPEND(following.starts, i);
            start = i;
        }
    }
    LIST_APPEND(following.starts, count);
    chore_run(&(struct chore_plan){.chore = &follow_chore,
                                   .roster = &(struct roster){.trace = trace},
                                   .is_shared = is_shared,
                                   .block_count = following.starts.count - 1,
                                   .state = &following,
                                   .describe = describe,
                                   .merge = merge});
    free(following.starts.items);
}
