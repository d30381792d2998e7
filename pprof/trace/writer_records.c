/* A written thread's stream. Its ticks are nanoseconds. */
#include <stdlib.h>

#include "lib/format/numbers.h"
#include "pprof/trace/writer_state.h"

/* Blocks shrink as more threads have one open, but stay too large for a scan to search. */
#define BLOCK_BUDGET ((size_t)128 << 20)
#define LARGEST_BLOCK ((size_t)1 << 20)
#define SMALLEST_BLOCK ((size_t)80 << 10)
#define LONGEST_TEXT ((size_t)64 << 10)
#define LONGEST_RECORDS 256 /* of one event, but for its text */

static inline void put_all(struct thread_writer *thread, const uint64_t *values, size_t count)
{
    unsigned char *at = thread->block + thread->used;
    for (size_t i = 0; i < count; i++)
        at = put_uint(at, values[i]);
    thread->used = (size_t)(at - thread->block);
}

#define PUT(thread, ...)                                                                           \
    put_all(thread, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static void make_room(struct thread_writer *thread, size_t size)
{
    thread->block = reserve(thread->block, &thread->capacity, thread->used + size, 1);
}

static void write_block(struct thread_writer *thread)
{
    if (!thread->block)
        return;
    writer_put_chunk(thread->writer,
                     (struct chunk_header){.kind = CHUNK_TRACE,
                                           .rank = thread->rank->rank,
                                           .thread = thread->number,
                                           .sequence = thread->sequence++,
                                           .first_tick = (uint64_t)thread->block_time,
                                           .last_tick = (uint64_t)thread->time},
                     &(struct buffer){.bytes = (char *)thread->block, .size = thread->used});
    thread->used = 0;
}

static void release_block(struct thread_writer *thread)
{
    write_block(thread);
    thread->writer->open_blocks -= thread->block != NULL;
    free(thread->block);
    thread->block = NULL;
    thread->capacity = 0;
}

static void begin_frame(struct thread_writer *thread, uint32_t position)
{
    struct trace_writer *writer = thread->writer;
    writer->open_blocks += !thread->block;
    if (thread->used + 2 * (size_t)TRACE_FRAME_SIZE > LARGEST_BLOCK ||
        (thread->used >= SMALLEST_BLOCK && thread->used >= BLOCK_BUDGET / writer->open_blocks))
        write_block(thread);
    if (thread->used == 0)
        thread->block_time = thread->time;
    make_room(thread, LONGEST_RECORDS);
    thread->frame_start = thread->used;
    thread->request = 0;
    if (thread->texts.count)
        map_clear(&thread->texts);
    PUT(thread, RECORD_OTHER, OP_FRAME, thread->time, (uint32_t)(position + 1));
}

static uint64_t text_number(struct thread_writer *thread, const char *text)
{
    size_t known = thread->texts.count, size = strnlen(text, LONGEST_TEXT);
    uint32_t number = map_index(&thread->texts, text, size);
    if (number == known) {
        make_room(thread, size + LONGEST_RECORDS);
        PUT(thread, RECORD_OTHER, OP_TEXT, size);
        memcpy(thread->block + thread->used, text, size);
        thread->used += size;
    }
    return number;
}

static uint64_t request_field(struct thread_writer *thread, const struct event *event)
{
    if (event->request == 0)
        return 0;
    uint64_t field = 1 + folded((int64_t)(event->request - thread->request));
    thread->request = event->request;
    return field;
}

static uint64_t row_of(struct thread_writer *thread, uint32_t communicator)
{
    return rank_writer_communicator(thread->writer, thread->rank, communicator);
}

static void put_message(struct thread_writer *thread, uint64_t head, const struct event *event)
{
    bool sends = event->kind == EVENT_SEND;
    uint64_t flags = event->flags & EVENT_WAS_POSTED ? RECEIVE_WAS_POSTED : 0;
    PUT(thread, head, sends ? OP_SEND : OP_RECEIVE, folded(event->message.peer),
        (uint32_t)event->message.tag, row_of(thread, event->message.communicator),
        event->message.bytes,
        sends ? event->message.ordinal : event->message.ordinal << RECEIVE_FLAG_BITS | flags,
        request_field(thread, event));
}

static void put_reading(struct thread_writer *thread, uint64_t head, const struct event *event)
{
    PUT(thread, head, OP_ONE_COUNTER, 0);
    size_t start = thread->used;
    PUT(thread, event->counter.counter, folded(event->counter.value));
    thread->block[start - 1] = (unsigned char)(thread->used - start);
}

static void put_operation(struct thread_writer *thread, uint64_t head, const struct event *event)
{
    uint64_t bits;
    switch ((enum event_kind)event->kind) {
    case EVENT_ENTER:
        PUT(thread, head, OP_POSITION, event->node + 1);
        return;
    case EVENT_LEAVE:
        PUT(thread, head, OP_POSITION, (uint32_t)(thread->mover.position + 1));
        return;
    case EVENT_CALL:
        PUT(thread, head, OP_CALL);
        return;
    case EVENT_SEND:
    case EVENT_RECEIVE:
        put_message(thread, head, event);
        return;
    case EVENT_POST:
        PUT(thread, head, OP_POST, request_field(thread, event));
        return;
    case EVENT_COMPLETE:
        PUT(thread, head, OP_COMPLETE, request_field(thread, event),
            (event->flags & EVENT_CANCELLED) != 0);
        return;
    case EVENT_COLLECTIVE:
        PUT(thread, head, OP_COLLECTIVE, event->variety,
            row_of(thread, event->collective.communicator), folded(event->collective.peer),
            event->collective.sent, event->collective.received, event->collective.ordinal,
            request_field(thread, event));
        return;
    case EVENT_FILE:
        PUT(thread, head, OP_FILE, text_number(thread, event->file.name), event->variety,
            (uint64_t)event->file.offset + 1, event->file.bytes, request_field(thread, event));
        return;
    case EVENT_ONE_SIDED:
        PUT(thread, head, OP_ONE_SIDED, folded(event->one_sided.peer), event->one_sided.sent,
            event->one_sided.received, request_field(thread, event));
        return;
    case EVENT_VALUE:
        memcpy(&bits, &event->value.value, sizeof bits);
        PUT(thread, head, OP_VALUE, text_number(thread, event->value.name),
            (event->flags & EVENT_PER_PATH) != 0, bits);
        return;
    case EVENT_COUNTER:
        put_reading(thread, head, event);
        return;
    case EVENT_COUNT:
        PUT(thread, head, OP_COUNT, event->counter.counter, folded(event->counter.value));
        return;
    case EVENT_THREAD:
        PUT(thread, head, OP_THREAD, event->variety, event->thread_identity);
        return;
    case EVENT_FLUSH:
        PUT(thread, head, OP_FLUSH, event->flush_duration > 0 ? event->flush_duration : 0);
        return;
    case EVENT_MARK:
        PUT(thread, head, OP_MARK, text_number(thread, event->mark.name));
        return;
    }
}

/* The event must fit the position, and be no earlier than the last. */
static void put_event(struct thread_writer *thread, const struct event *event)
{
    if (thread->first_time < 0)
        thread->first_time = thread->time = event->time;
    if (!thread->block || thread->used - thread->frame_start >= TRACE_FRAME_SIZE)
        begin_frame(thread, thread->mover.position);
    make_room(thread, LONGEST_RECORDS);
    uint64_t head = (uint64_t)(event->time - thread->time) << RECORD_TYPE_BITS;
    thread->time = event->time;
    if (event->kind == EVENT_ENTER)
        thread->mover.position = event->node;
    else if (event->kind == EVENT_LEAVE)
        thread->mover.position = event->node ? thread->nodes.items[event->node].parent : NO_INDEX;

    if (event->kind > EVENT_LEAVE || event->flags & EVENT_AT_EDGE)
        put_operation(thread, head | RECORD_OTHER, event);
    else if (event->kind == EVENT_ENTER)
        PUT(thread, head | (event->flags & EVENT_NO_CALL ? RECORD_REENTER : RECORD_ENTER),
            event->node);
    else
        PUT(thread, head | RECORD_LEAVE);
    process_sums_add(&thread->rank->sums, thread->place, event, 1);
}

static void move_to(struct thread_writer *thread, uint32_t node, trace_time time)
{
    struct record_decoder *mover = &thread->mover;
    uint32_t position = mover->position;
    if (position == node)
        return;
    mover->events.count = 0;
    decoder_move(mover, node, time);
    mover->position = position;
    for (size_t i = 0; i < mover->events.count; i++)
        put_event(thread, &mover->events.items[i]);
}

void thread_writer_add(struct thread_writer *thread, const struct event *event)
{
    struct event own = *event;
    own.time = time_within(own.time, thread->time, LAST_MOMENT);
    uint32_t position = thread->mover.position;
    bool is_counter = own.kind == EVENT_COUNTER || own.kind == EVENT_COUNT;
    if (is_counter && own.counter.counter >= thread->writer->catalog.counters.count)
        return;
    if (own.kind == EVENT_ENTER) {
        move_to(thread, own.node ? thread->nodes.items[own.node].parent : NO_INDEX, own.time);
        put_event(thread, &own);
    } else if (position != NO_INDEX) {
        own.node = position;
        put_event(thread, &own);
        if (own.kind == EVENT_LEAVE && position == 0 && !(own.flags & EVENT_AT_EDGE))
            release_block(thread);
    } else if (own.kind != EVENT_LEAVE) {
        own.node = 0;
        move_to(thread, 0, own.time);
        put_event(thread, &own);
        move_to(thread, NO_INDEX, own.time);
    }
}

void thread_writer_end(struct thread_writer *thread)
{
    move_to(thread, NO_INDEX, thread->time);
    release_block(thread);
}
