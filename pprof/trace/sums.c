#include "pprof/trace/sums.h"

#include <math.h>
#include <stdlib.h>

void process_sums_init(struct process_sums *sums)
{
    *sums = (struct process_sums){
        .window.to = INT64_MAX,
        .span.to = INT64_MAX,
        .ticks_per_ns = 1,
        .flows.value_size = sizeof(struct traffic),
        .io.value_size = sizeof(struct io_sums),
    };
}

void process_sums_free(struct process_sums *sums)
{
    for (size_t i = 0; i < sums->threads.count; i++) {
        struct thread_sums *thread = &sums->threads.items[i];
        for (size_t node = 0; node < thread->by_node.capacity; node++)
            free(thread->by_node.items[node].histogram);
        for (size_t counter = 0; counter < thread->counters.count; counter++)
            free(thread->counters.items[counter].exclusive.items);
        free(thread->by_node.items);
        free(thread->counters.items);
        free(thread->probed.items);
        map_clear(&thread->values);
    }
    free(sums->threads.items);
    map_clear(&sums->flows);
    map_clear(&sums->io);
    free(sums->posts.slots);
    free(sums->orphans.slots);
    buffer_free(&sums->key);
}

size_t process_sums_size(const struct process_sums *sums)
{
    const size_t overhead = 16384, for_a_row = 256;
    size_t size = overhead + (sums->flows.count + sums->io.count) * for_a_row +
                  (sums->posts.capacity + sums->orphans.capacity) * sizeof(struct request_half);
    for (size_t i = 0; i < sums->threads.count; i++) {
        const struct thread_sums *thread = &sums->threads.items[i];
        size += thread->values.count * for_a_row;
        for (size_t node = 0; node < thread->by_node.capacity; node++)
            size +=
                sizeof(struct node_sums) + thread->counters.count * sizeof(int64_t) +
                (thread->by_node.items[node].histogram ? DURATION_BUCKETS * sizeof(uint64_t) : 0);
    }
    return size;
}

uint32_t process_sums_add_thread(struct process_sums *sums)
{
    LIST_APPEND(sums->threads, (struct thread_sums){.values.value_size = sizeof(struct user_event),
                                                    .position = NO_INDEX});
    return (uint32_t)sums->threads.count - 1;
}

static inline trace_time clip(struct period_of_trace period, trace_time time)
{
    return time_within(time, period.from, period.to);
}

static inline bool holds(struct period_of_trace period, trace_time time)
{
    return (time >= period.from) & (time < period.to);
}

static void add_duration(const struct process_sums *sums, struct node_sums *node,
                         trace_time duration)
{
    if (!node->histogram) {
        node->histogram = allocate(DURATION_BUCKETS, sizeof *node->histogram);
        node->shortest = duration;
    }
    node->shortest = duration < node->shortest ? duration : node->shortest;
    node->longest = duration > node->longest ? duration : node->longest;
    double ticks = (double)duration * sums->ticks_per_ns + 0.5;
    node->histogram[duration_bucket(ticks < 1e18 ? (int64_t)ticks : INT64_MAX)]++;
}

/* The trace does not say which call receives a message that a probe matched. It is mostly the next.
 */
static void take_probed(struct process_sums *sums, struct thread_sums *thread, uint32_t node)
{
    struct request_half post;
    bool found = false;
    while (!found && thread->taken < thread->probed.count)
        found = request_table_take(&sums->posts, thread->probed.items[thread->taken++], &post);
    if (found) {
        post.node = node;
        request_table_put(&sums->posts, post);
    }
    if (thread->taken == thread->probed.count)
        thread->taken = thread->probed.count = 0;
}

static inline void enter(struct process_sums *sums, struct thread_sums *thread,
                         const struct event *event)
{
    struct node_sums *node = &thread->by_node.items[event->node];
    node->entered = clip(sums->window, event->time);
    node->is_whole_call =
        holds(sums->window, event->time) & !(event->flags & (EVENT_AT_EDGE | EVENT_NO_CALL));
    node->calls += node->is_whole_call;
    thread->position = event->node;
    thread->moved = event->time;
    if (thread->probed.count && thread->nodes[event->node].takes_probed)
        take_probed(sums, thread, event->node);
    if (event->node == 0) {
        thread->started_at_edge = event->flags & EVENT_AT_EDGE;
        thread->is_in_window |= holds(sums->window, event->time);
        thread->started = event->time;
    }
    if (sums->finds_span && thread->nodes[event->node].ends_mpi && sums->span.to == INT64_MAX)
        sums->span.to = event->time;
}

static inline void leave(struct process_sums *sums, struct thread_sums *thread,
                         const struct event *event)
{
    struct node_sums *node = &thread->by_node.items[event->node];
    const struct trace_node *shape = &thread->nodes[event->node];
    trace_time left = clip(sums->window, event->time), duration = left - node->entered;
    node->inclusive += duration;
    thread->position = event->node ? shape->parent : NO_INDEX;
    if (node->io_row) {
        ((struct io_sums *)map_value(&sums->io, node->io_row - 1))->record.ticks +=
            (uint64_t)duration;
        node->io_row = 0;
    }
    thread->has_late_exit |= event->time > left;
    if (event->node == 0) {
        thread->is_in_window |= duration > 0;
        thread->span_traced += clip(sums->span, left) - clip(sums->span, node->entered);
    }
    thread->moved = event->time;
    if (shape->is_overhead && !thread->nodes[shape->parent].is_overhead)
        thread->span_mpi += clip(sums->span, left) - clip(sums->span, node->entered);
    if (!shape->is_mpi)
        return;
    if (node->is_whole_call && left == event->time && !(event->flags & EVENT_AT_EDGE))
        add_duration(sums, node, duration);
    if (shape->starts_mpi && sums->finds_span && sums->span.from == 0) {
        sums->span.from = event->time;
        sums->mpi_thread = (uint32_t)(thread - sums->threads.items);
        thread->span_mpi = thread->span_traced = 0;
    }
}

static void add_send(struct process_sums *sums, const struct event *event)
{
    uint64_t bytes = event->message.bytes;
    struct flow_key key = {event->message.peer, event->message.tag, event->message.communicator,
                           size_class(bytes)};
    struct traffic *traffic = map_get(&sums->flows, &key, sizeof key);
    if (traffic->messages++ == 0 || bytes < traffic->shortest)
        traffic->shortest = bytes;
    traffic->longest = bytes > traffic->longest ? bytes : traffic->longest;
    traffic->bytes += bytes;
}

static void add_received(struct process_sums *sums, struct request_half call, uint64_t bytes)
{
    sums->threads.items[call.thread].by_node.items[call.node].received += bytes;
}

bool process_sums_adopt(struct process_sums *sums, uint32_t thread, const struct event *post)
{
    struct request_half orphan;
    if (!request_table_take(&sums->orphans, post->request, &orphan))
        return false;
    if (!sums->threads.items[thread].nodes[post->node].probes)
        orphan = (struct request_half){post->request, thread, post->node, orphan.bytes};
    add_received(sums, orphan, orphan.bytes);
    return true;
}

static void add_post(struct process_sums *sums, uint32_t thread, const struct event *event)
{
    struct thread_sums *own = &sums->threads.items[thread];
    if (process_sums_adopt(sums, thread, event))
        return;
    request_table_put(&sums->posts, (struct request_half){event->request, thread, event->node, 0});
    if (own->nodes[event->node].probes)
        LIST_APPEND(own->probed, event->request);
}

/* As in the profile, the bytes belong to the call that posted the receive. */
static void add_receive(struct process_sums *sums, uint32_t thread, const struct event *event)
{
    struct request_half call = {event->request, thread, event->node, event->message.bytes};
    bool is_orphan = event->flags & EVENT_WAS_POSTED && event->request &&
                     !request_table_take(&sums->posts, event->request, &call);
    if (!holds(sums->window, event->time))
        return;
    if (is_orphan)
        request_table_put(&sums->orphans, call);
    else
        add_received(sums, call, event->message.bytes);
}

static uint32_t row_for(struct process_sums *sums, struct map *map, uint32_t number,
                        const char *text)
{
    buffer_clear(&sums->key);
    buffer_append(&sums->key, &number, sizeof number);
    buffer_append_text(&sums->key, text);
    if (sums->key.failed)
        out_of_memory();
    return map_index(map, sums->key.bytes, sums->key.size);
}

static const char *text_of_row(const struct map *map, uint32_t row)
{
    return (const char *)map_key(map, row) + sizeof(uint32_t);
}

static void add_file(struct process_sums *sums, struct thread_sums *thread,
                     const struct event *event)
{
    struct node_sums *node = &thread->by_node.items[event->node];
    bool inside = holds(sums->window, event->time);
    if (!inside && clip(sums->window, event->time) == node->entered)
        return;
    uint32_t routine = thread->nodes[event->node].name;
    uint32_t row = row_for(sums, &sums->io, routine, event->file.name);
    struct io_sums *io = map_value(&sums->io, row);
    struct io_record *record = &io->record;
    io->thread = (uint32_t)(thread - sums->threads.items);
    io->node = event->node;
    record->file = text_of_row(&sums->io, row);
    record->routine = routine;
    record->calls += node->is_whole_call;
    node->io_row = row + 1;
    if (!inside)
        return;
    record->bytes += event->file.bytes;
    node->sent += event->variety == FILE_WRITE ? event->file.bytes : 0;
    node->received += event->variety == FILE_READ ? event->file.bytes : 0;
}

static void add_value(struct process_sums *sums, struct thread_sums *thread,
                      const struct event *event)
{
    double value = event->value.value;
    if (!isfinite(value))
        return;
    uint32_t node = event->flags & EVENT_PER_PATH ? event->node : NO_INDEX;
    uint32_t row = row_for(sums, &thread->values, node, event->value.name);
    struct user_event *sum = map_value(&thread->values, row);
    if (sum->count++ == 0)
        *sum = (struct user_event){text_of_row(&thread->values, row), node, 1, value, value, 0, 0};
    double distance = value - sum->mean;
    sum->mean += distance / (double)sum->count;
    sum->squares += distance * (value - sum->mean);
    sum->min = fmin(sum->min, value);
    sum->max = fmax(sum->max, value);
}

static struct counter_sums *counter_of(struct thread_sums *thread, const struct event *event)
{
    while (thread->counters.count <= event->counter.counter)
        LIST_APPEND(thread->counters, (struct counter_sums){0});
    struct counter_sums *counter = &thread->counters.items[event->counter.counter];
    LIST_RESERVE(counter->exclusive, (size_t)event->node + 1);
    return counter;
}

/* The part of a change between two readings that had happened by some time between them. */
static int64_t part_by(int64_t change, trace_time first, trace_time last, trace_time time)
{
    if (time <= first || time >= last)
        return time <= first ? 0 : change;
    long double part = (long double)change * (long double)(time - first) / (last - first);
    return fabsl(part) < (long double)INT64_MAX ? (int64_t)part : change;
}

static void add_reading(const struct process_sums *sums, struct thread_sums *thread,
                        const struct event *event)
{
    struct counter_sums *counter = counter_of(thread, event);
    int64_t change = (int64_t)((uint64_t)event->counter.value - (uint64_t)counter->last_value);
    trace_time first = counter->last_change > thread->moved ? counter->last_change : thread->moved;
    trace_time last = event->time;
    bool is_baseline = thread->started_at_edge &&
                       (last == thread->started || !(counter->has_value || sums->has_baselines));
    counter->has_value = true;
    counter->last_value = event->counter.value;
    if (is_baseline || change == 0)
        return;
    counter->last_change = last;
    if (first == last)
        change = holds(sums->window, last) ? change : 0;
    else
        change = part_by(change, first, last, sums->window.to) -
                 part_by(change, first, last, sums->window.from);
    add_count(&counter->exclusive.items[event->node], change);
}

static void add_if_inside(struct process_sums *sums, struct thread_sums *thread,
                          const struct event *event)
{
    struct node_sums *node = &thread->by_node.items[event->node];
    if (!holds(sums->window, event->time))
        return;
    if (event->kind == EVENT_SEND) {
        node->sent += event->message.bytes;
        add_send(sums, event);
    } else if (event->kind == EVENT_COLLECTIVE || event->kind == EVENT_ONE_SIDED) {
        node->sent += event->collective.sent;
        node->received += event->collective.received;
    } else if (event->kind == EVENT_CALL) {
        node->calls++;
    } else if (event->kind == EVENT_VALUE) {
        add_value(sums, thread, event);
    } else if (event->kind == EVENT_COUNT) {
        add_count(&counter_of(thread, event)->exclusive.items[event->node], event->counter.value);
    }
}

void process_sums_add(struct process_sums *sums, uint32_t thread, const struct event *events,
                      size_t count)
{
    struct thread_sums *own = &sums->threads.items[thread];
    struct request_half ended;
    for (const struct event *event = events; event < events + count; event++) {
        if (event->kind == EVENT_ENTER) {
            enter(sums, own, event);
        } else if (event->kind == EVENT_LEAVE) {
            leave(sums, own, event);
        } else if (event->kind == EVENT_POST) {
            add_post(sums, thread, event);
        } else if (event->kind == EVENT_RECEIVE) {
            add_receive(sums, thread, event);
        } else if (event->kind == EVENT_COMPLETE) {
            if (event->flags & EVENT_CANCELLED)
                request_table_take(&sums->posts, event->request, &ended);
        } else if (event->kind == EVENT_FILE) {
            add_file(sums, own, event);
        } else if (event->kind == EVENT_COUNTER) {
            add_reading(sums, own, event);
        } else {
            add_if_inside(sums, own, event);
        }
    }
}

void process_sums_finish(struct process_sums *sums)
{
    for (size_t i = 0; i < sums->orphans.capacity; i++)
        if (sums->orphans.slots[i].request)
            add_received(sums, sums->orphans.slots[i], sums->orphans.slots[i].bytes);
}
