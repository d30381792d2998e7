#include "pprof/convert/builder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/convert/foreign.h"
#include "pprof/util/scratch.h"
#include "pprof/util/units.h"

/* So that a run of stray exits takes linear time. */
#define DEEPEST_SEARCH 64
#define NO_KEY UINT64_MAX

void builder_open(struct builder *builder, uint32_t ranks, const char *format,
                  enum clock_owner clock_owner)
{
    builder->clock_owner = clock_owner;
    builder->ranks = ranks;
    builder->writer = trace_writer_open(builder->folder, ranks);
    builder->root_name = trace_writer_name(builder->writer, ROOT_NAME, GROUP_DEFAULT);
    builder->counters.value_size = sizeof(uint32_t);
    trace_writer_describe(builder->writer, FACT_CONVERTED_FROM, format);
}

uint32_t builder_communicator(struct builder *builder, const char *name, uint64_t size,
                              uint64_t remote_size)
{
    struct communicator communicator = {builder->communicators.count + 1, name, "", size,
                                        remote_size};
    uint32_t number = trace_writer_communicator(builder->writer, &communicator);
    LIST_APPEND(builder->communicators, number);
    return (uint32_t)builder->communicators.count - 1;
}

void builder_note_error(struct builder *builder, int error)
{
    if (!builder->error)
        builder->error = error;
}

static void close_writer(struct builder *builder)
{
    const struct rank_set *seen = &builder->ranks_seen;
    struct pool pool = {0};
    if (!builder->is_ours)
        trace_writer_clocks(builder->writer, builder->clock_owner);
    else if (seen->ranges.count &&
             (seen->ranges.items[0].first > 0 || seen->ranges.items[0].last < builder->ranks - 1))
        trace_writer_describe(builder->writer, FACT_EXCERPT_RANKS,
                              rank_set_text(seen, SIZE_MAX, &pool));
    if (!trace_writer_close(builder->writer))
        builder_note_error(builder, errno);
    pool_free(&pool);
}

bool builder_close(struct builder *builder)
{
    struct messages *messages = builder->messages;
    bool has_events = builder->ranks_seen.ranges.count;
    if (builder->writer)
        close_writer(builder);
    rank_set_free(&builder->ranks_seen);
    if (builder->stray_exits)
        messages_add(messages, SEVERITY_WARNING,
                     "%s has %" PRIu64 " exit%s from a region that was not open; no time counts "
                     "for those calls",
                     builder->path, builder->stray_exits, plural(builder->stray_exits));
    if (builder->unsound_events)
        messages_add(messages, SEVERITY_DAMAGE,
                     "%s has %" PRIu64 " event%s with impossible values, which no report includes",
                     builder->path, builder->unsound_events, plural(builder->unsound_events));
    free(builder->communicators.items);
    map_clear(&builder->counters);
    const struct map *damage = &messages->texts[SEVERITY_DAMAGE];
    if (messages->texts[SEVERITY_ERROR].count)
        return false;
    if (builder->error)
        return scratch_fail(messages, builder->error);
    if (!has_events && damage->count)
        return FAIL(messages, "%s holds no intact event (%s)", builder->path,
                    (const char *)map_key(damage, 0));
    return has_events || FAIL(messages, "%s holds no events", builder->path);
}

struct track track_open(struct builder *builder, uint32_t rank, const char *host, uint32_t number,
                        const char *name)
{
    rank_set_add(&builder->ranks_seen, rank, rank);
    return (struct track){
        .builder = builder,
        .writer =
            trace_writer_thread(builder->writer, rank, *host ? host : "unknown", number, name),
    };
}

static void write_event(struct track *track, struct event *event)
{
    if (event->time > track->time)
        track->time = event->time;
    event->time = track->time;
    event->node = track->stack.items[track->stack.count - 1].node;
    thread_writer_add(track->writer, event);
}

static void push(struct track *track, trace_time time, struct open_call call, unsigned flags)
{
    size_t depth = track->stack.count;
    call.node =
        depth ? thread_writer_node(track->writer, track->stack.items[depth - 1].node, call.name)
              : 0;
    LIST_APPEND(track->stack, call);
    track->has_started = true;
    write_event(track, &(struct event){.time = time, .kind = EVENT_ENTER, .flags = (uint8_t)flags});
}

static void pop(struct track *track, trace_time time, unsigned flags)
{
    write_event(track, &(struct event){.time = time, .kind = EVENT_LEAVE, .flags = (uint8_t)flags});
    track->stack.count--;
}

void track_reach(struct track *track, trace_time time)
{
    if (track->stack.count == 0) {
        track->states_its_root = false;
        push(track, time, (struct open_call){.key = NO_KEY},
             track->has_started ? EVENT_AT_EDGE | EVENT_NO_CALL : 0);
    }
    if (time > track->time)
        track->time = time;
}

void track_enter(struct track *track, trace_time time, uint32_t name, uint64_t key, unsigned flags)
{
    bool is_root =
        name == track->builder->root_name &&
        (track->stack.count == 0 || (track->stack.count == 1 && !track->states_its_root));
    if (!is_root)
        track_reach(track, time);
    if (is_root && track->stack.count)
        track->stack.items[0].key = key;
    else
        push(track, time, (struct open_call){.name = name, .key = key},
             flags & (EVENT_AT_EDGE | EVENT_NO_CALL));
    track->states_its_root |= is_root;
}

bool track_leave(struct track *track, trace_time time, uint64_t key, unsigned flags)
{
    struct open_call inner[DEEPEST_SEARCH];
    size_t count = 0, depth = track->stack.count;
    for (; count < depth && track->stack.items[depth - 1 - count].key != key; count++) {
        if (count == DEEPEST_SEARCH)
            return false;
        inner[count] = track->stack.items[depth - 1 - count];
    }
    if (count == depth)
        return false;
    for (size_t i = 0; i < count; i++)
        pop(track, time, 0);
    pop(track, time, flags & EVENT_AT_EDGE);
    while (track->stack.count && count > 0)
        push(track, time, inner[--count], EVENT_NO_CALL);
    return true;
}

/* False if there are too many. */
static bool name_counter(struct builder *builder, struct event *event, const char *name)
{
    if (map_find(&builder->counters, name, strlen(name)) == NO_INDEX) {
        if (builder->counters.count == COUNTER_LIMIT) {
            messages_add(builder->messages, SEVERITY_WARNING,
                         "%s has more than %d counters; the rest are left out", builder->path,
                         COUNTER_LIMIT);
            return false;
        }
        *(uint32_t *)map_get(&builder->counters, name, strlen(name)) =
            trace_writer_counter(builder->writer, name, event->variety);
    }
    event->counter.counter = *(uint32_t *)map_get(&builder->counters, name, strlen(name));
    event->variety = 0;
    return true;
}

static bool is_sound(const struct builder *builder, const struct event *event)
{
    static const uint8_t last_varieties[KIND_COUNT] = {
        [EVENT_COLLECTIVE] = SHAPE_NEW_COMMUNICATOR,
        [EVENT_FILE] = FILE_WRITE,
        [EVENT_COUNTER] = UINT8_MAX,
        [EVENT_COUNT] = UINT8_MAX,
        [EVENT_THREAD] = THREAD_WAITED,
    };
    if (event->kind >= KIND_COUNT || event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE ||
        event->variety > last_varieties[event->kind])
        return false;
    if (event->kind == EVENT_FLUSH)
        return event->flush_duration >= 0 && event->flush_duration <= LATEST_TIME;
    if (event->kind == EVENT_FILE)
        return event->file.offset >= -1 && event->file.offset < INT64_MAX;
    int64_t peer = fields_of(event) & FIELD(PEER) ? field_get(event, FIELD_PEER) : -1;
    return peer >= -1 && peer < builder->ranks;
}

void track_add(struct track *track, struct event event, const char *text)
{
    struct builder *builder = track->builder;
    if (!is_sound(builder, &event)) {
        builder->unsound_events++;
        return;
    }
    if (event_is_counter(&event) && !name_counter(builder, &event, text))
        return;
    if (event_text(&event))
        *event_text(&event) = text;
    if (fields_of(&event) & FIELD(COMMUNICATOR)) {
        uint64_t number = (uint64_t)field_get(&event, FIELD_COMMUNICATOR);
        field_set(&event, FIELD_COMMUNICATOR,
                  number < builder->communicators.count ? builder->communicators.items[number]
                                                        : NO_INDEX);
    }
    if (event.kind == EVENT_ONE_SIDED)
        event.one_sided.communicator = NO_INDEX;
    track_reach(track, event.time);
    write_event(track, &event);
}

void track_close(struct track *track, trace_time end)
{
    if (!track->has_started)
        track_reach(track, end);
    while (track->stack.count)
        pop(track, end, 0);
    free(track->stack.items);
    *track = (struct track){0};
}
