#include "pprof/trace/records.h"

#include <endian.h>
#include <stdlib.h>

#include "lib/base/compiler.h"

#define BATCH 128

static uint64_t take_longest(const unsigned char **at)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        unsigned char byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

/* For numbers of any length. A loop would guess each length wrong. */
ALWAYS_INLINE uint64_t take_wide(const unsigned char **at)
{
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    word = le64toh(word);
    uint64_t ends = ~word & UINT64_C(0x8080808080808080);
    if (UNLIKELY(!ends)) {
        const unsigned char *copy = *at; /* so that `at` can stay in a register */
        uint64_t value = take_longest(&copy);
        *at = copy;
        return value;
    }
    *at += __builtin_ctzll(ends) / 8 + 1;
    word &= (ends ^ (ends - 1)) & UINT64_C(0x7f7f7f7f7f7f7f7f);
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (word & UINT64_C(0x0fffffff)) | (word >> 32) << 28;
}

/* For numbers that are mostly small. */
ALWAYS_INLINE uint64_t take(const unsigned char **at)
{
    return LIKELY(**at < 0x80) ? *(*at)++ : take_wide(at);
}

ALWAYS_INLINE int64_t unfold(uint64_t folded)
{
    return (int64_t)(folded >> 1 ^ -(folded & 1));
}

ALWAYS_INLINE int32_t take_rank(const unsigned char **at)
{
    uint64_t rank = (uint64_t)unfold(take(at));
    return rank <= INT32_MAX ? (int32_t)rank : PEER_OUTSIDE_JOB;
}

ALWAYS_INLINE uint32_t take_communicator(const struct record_decoder *decoder,
                                         const unsigned char **at)
{
    uint64_t row = take(at) - 1;
    return row < decoder->source.communicator_count ? decoder->source.communicators[row] : NO_INDEX;
}

ALWAYS_INLINE uint64_t take_request(struct record_decoder *decoder, const unsigned char **at)
{
    uint64_t field = take(at);
    return field ? decoder->request += (uint64_t)unfold(field - 1) : 0;
}

static struct event *add_event(struct record_decoder *decoder, enum event_kind kind, uint32_t node,
                               int64_t tick)
{
    LIST_APPEND(decoder->events, (struct event){.time = tick, .node = node, .kind = kind});
    return &decoder->events.items[decoder->events.count - 1];
}

static uint32_t above(const struct record_decoder *decoder, uint32_t node)
{
    return node ? decoder->source.nodes[node].parent : NO_INDEX;
}

void decoder_move(struct record_decoder *decoder, uint32_t node, int64_t tick)
{
    /* Parents come before their children, and NO_INDEX plus 1 before all. */
    uint32_t shared = node;
    size_t entries = 0;
    while (decoder->position != shared) {
        if (decoder->position + 1 > shared + 1) {
            add_event(decoder, EVENT_LEAVE, decoder->position, tick)->flags = EVENT_AT_EDGE;
            decoder->position = above(decoder, decoder->position);
        } else {
            shared = above(decoder, shared);
            entries++;
        }
    }
    decoder->position = node;
    decoder->events.count += entries;
    struct event *event = LIST_RESERVE(decoder->events, decoder->events.count);
    for (event += decoder->events.count; node != shared; node = above(decoder, node))
        *--event = (struct event){.time = tick,
                                  .node = node,
                                  .kind = EVENT_ENTER,
                                  .flags = EVENT_AT_EDGE | EVENT_NO_CALL};
}

static bool knows(struct record_decoder *decoder, uint64_t node, uint32_t parent)
{
    return decoder->learn ? decoder->learn(decoder, node, parent)
                          : node < decoder->source.node_count;
}

static bool jump(struct record_decoder *decoder, uint64_t node_plus_one)
{
    if (node_plus_one && !knows(decoder, node_plus_one - 1, NO_INDEX))
        return false;
    decoder_move(decoder, (uint32_t)node_plus_one - 1, decoder->tick);
    return true;
}

static bool enter_from_anywhere(struct record_decoder *decoder, uint64_t node, bool is_call)
{
    if (!knows(decoder, node, decoder->position))
        return false;
    decoder_move(decoder, above(decoder, (uint32_t)node), decoder->tick);
    decoder->position = (uint32_t)node;
    add_event(decoder, EVENT_ENTER, decoder->position, decoder->tick)->flags =
        is_call ? 0 : EVENT_NO_CALL;
    return true;
}

bool decoder_begin_frame(struct record_decoder *decoder, struct cursor bytes, int64_t earliest,
                         int64_t latest)
{
    const unsigned char *at = bytes.at;
    decoder->request = decoder->texts.count = decoder->counters.count = 0;
    pool_free(&decoder->pool);
    if ((take(&at) & 3) != RECORD_OTHER || take(&at) != OP_FRAME)
        return false;
    uint64_t tick = take(&at), position = take(&at);
    if (at > bytes.end || tick > LAST_MOMENT)
        return false;
    decoder->tick = time_within((int64_t)tick, earliest, latest);
    decoder->at = at;
    decoder->end = bytes.end;
    return jump(decoder, position);
}

ALWAYS_INLINE void take_message(struct record_decoder *decoder, const unsigned char **at,
                                struct event *event)
{
    event->message.peer = take_rank(at);
    event->message.tag = (int32_t)take(at);
    event->message.communicator = take_communicator(decoder, at);
    event->message.bytes = take_wide(at);
    event->message.ordinal = take_wide(at);
    event->request = take_request(decoder, at);
}

/* The frequent operations. False for the others, with nothing read. */
ALWAYS_INLINE bool take_communication(struct record_decoder *decoder, const unsigned char **at,
                                      uint64_t operation, struct event *event)
{
    switch (operation) {
    case OP_SEND:
        event->kind = EVENT_SEND;
        take_message(decoder, at, event);
        return true;
    case OP_RECEIVE:
        event->kind = EVENT_RECEIVE;
        take_message(decoder, at, event);
        event->flags = (event->message.ordinal & RECEIVE_WAS_POSTED ? EVENT_WAS_POSTED : 0) |
                       (event->message.ordinal & RECEIVE_UNCERTAIN ? EVENT_UNCERTAIN : 0);
        event->message.ordinal >>= RECEIVE_FLAG_BITS;
        return true;
    case OP_POST:
        event->kind = EVENT_POST;
        event->request = take_request(decoder, at);
        return true;
    case OP_COMPLETE:
        event->kind = EVENT_COMPLETE;
        event->request = take_request(decoder, at);
        event->flags = take(at) ? EVENT_CANCELLED : 0;
        return true;
    case OP_COLLECTIVE: {
        uint64_t shape = take(at);
        event->kind = EVENT_COLLECTIVE;
        event->variety = shape <= SHAPE_NEW_COMMUNICATOR ? shape : SHAPE_ALL_TO_ALL;
        event->collective.communicator = take_communicator(decoder, at);
        event->collective.peer = take_rank(at);
        event->collective.sent = take(at);
        event->collective.received = take(at);
        event->collective.ordinal = take_wide(at);
        event->request = take_request(decoder, at);
        return true;
    }
    default:
        return false;
    }
}

static const char *text_numbered(struct record_decoder *decoder, struct cursor *in)
{
    uint64_t number = decode_uint(in);
    if (number < decoder->texts.count)
        return decoder->texts.items[number];
    cursor_fail(in);
    return "";
}

static uint8_t variety_up_to(struct cursor *in, unsigned last)
{
    uint64_t variety = decode_uint(in);
    if (variety > last)
        cursor_fail(in);
    return (uint8_t)variety;
}

static void add_counter(struct record_decoder *decoder, enum event_kind kind, uint64_t row,
                        int64_t value)
{
    if (row >= decoder->source.counter_count)
        return;
    struct event *event = add_event(decoder, kind, decoder->position, decoder->tick);
    event->counter.counter = decoder->source.counters[row];
    event->counter.value = value;
}

static void read_counters(struct record_decoder *decoder, struct cursor *in)
{
    size_t count = decode_count(in);
    if (count > COUNTER_LIMIT) {
        cursor_fail(in);
        return;
    }
    if (count > decoder->measured_counters)
        decoder->measured_counters = (uint32_t)count;
    while (decoder->counters.count < count)
        LIST_APPEND(decoder->counters, 0);
    for (size_t i = 0; i < count; i++) {
        add_count(&decoder->counters.items[i], decode_int(in));
        add_counter(decoder, EVENT_COUNTER, i, decoder->counters.items[i]);
    }
}

static void read_counter_operation(struct record_decoder *decoder, struct cursor *in,
                                   uint64_t operation)
{
    if (operation == OP_COUNTERS) {
        read_counters(decoder, in);
    } else if (operation == OP_COUNT) {
        uint64_t row = decode_uint(in) + decoder->measured_counters;
        add_counter(decoder, EVENT_COUNT, row, decode_int(in));
    } else {
        struct cursor fields = decode_bytes(in);
        uint64_t row = decode_uint(&fields);
        add_counter(decoder, EVENT_COUNTER, row, decode_int(&fields));
    }
}

/* For operations that make one event. */
static void read_fields(struct record_decoder *decoder, struct cursor *in, uint64_t operation,
                        struct event *event)
{
    switch (operation) {
    case OP_CALL:
        event->kind = EVENT_CALL;
        return;
    case OP_FILE:
        event->kind = EVENT_FILE;
        event->file.name = text_numbered(decoder, in);
        event->variety = variety_up_to(in, FILE_WRITE);
        event->file.offset = (int64_t)(take(&in->at) - 1);
        event->file.bytes = take(&in->at);
        event->request = take_request(decoder, &in->at);
        return;
    case OP_ONE_SIDED:
        event->kind = EVENT_ONE_SIDED;
        event->one_sided.peer = take_rank(&in->at);
        event->one_sided.communicator = NO_INDEX;
        event->one_sided.sent = take(&in->at);
        event->one_sided.received = take(&in->at);
        event->request = take_request(decoder, &in->at);
        return;
    case OP_VALUE:
        event->kind = EVENT_VALUE;
        event->value.name = text_numbered(decoder, in);
        event->flags = decode_uint(in) ? EVENT_PER_PATH : 0;
        event->value.value = decode_real(in);
        return;
    case OP_THREAD:
        event->kind = EVENT_THREAD;
        event->variety = variety_up_to(in, THREAD_WAITED);
        event->thread_identity = decode_uint(in);
        return;
    case OP_FLUSH: {
        uint64_t ticks = decode_uint(in);
        const struct process_index *process = decoder->source.process;
        event->kind = EVENT_FLUSH;
        event->flush_duration = ticks < LAST_MOMENT ? (int64_t)ticks : LAST_MOMENT;
        if (process)
            event->flush_duration = clock_duration(&process->clock, event->flush_duration);
        return;
    }
    case OP_MARK:
        event->kind = EVENT_MARK;
        event->mark.name = text_numbered(decoder, in);
        return;
    default:
        if (!take_communication(decoder, &in->at, operation, event))
            cursor_fail(in);
    }
}

static void read_event_operation(struct record_decoder *decoder, struct cursor *in,
                                 uint64_t operation)
{
    uint32_t position = decoder->position;
    if (position == NO_INDEX)
        decoder_move(decoder, 0, decoder->tick);
    if (operation == OP_COUNTERS || operation == OP_COUNT || operation == OP_ONE_COUNTER)
        read_counter_operation(decoder, in, operation);
    else
        read_fields(decoder, in, operation,
                    add_event(decoder, EVENT_CALL, decoder->position, decoder->tick));
    if (position == NO_INDEX)
        decoder_move(decoder, NO_INDEX, decoder->tick);
}

static bool read_operation(struct record_decoder *decoder, struct cursor *in, uint64_t operation)
{
    if (operation == OP_POSITION) {
        uint64_t position = decode_uint(in);
        if (position == 0 && decoder->tick < decoder->first_stop)
            decoder->first_stop = decoder->tick;
        return !in->failed && jump(decoder, position);
    }
    if (operation == OP_TEXT)
        LIST_APPEND(decoder->texts, decode_text_into(&decoder->pool, in));
    else if (operation > OP_ONE_COUNTER)
        decode_bytes(in);
    else
        read_event_operation(decoder, in, operation);
    return true;
}

/* Any one record. A malformed one leaves no trace. */
static enum decoding read_slowly(struct record_decoder *decoder, int64_t limit)
{
    if (decoder->at == decoder->end)
        return DECODING_AT_FRAME_END;
    struct cursor in = {.at = decoder->at, .end = decoder->end};
    uint64_t head = decode_uint(&in), type = head & 3, ticks = head >> RECORD_TYPE_BITS;
    uint64_t first_field = type == RECORD_LEAVE ? 0 : decode_uint(&in);
    if (in.failed)
        return DECODING_MALFORMED;
    if (type == RECORD_OTHER && first_field == OP_FRAME)
        return DECODING_AT_FRAME_END;
    if (decoder->tick + (int64_t)ticks > limit)
        return limit >= LAST_MOMENT ? DECODING_MALFORMED : DECODING_AT_LIMIT;

    size_t count = decoder->events.count;
    uint32_t position = decoder->position;
    bool sound = true;
    decoder->tick += (int64_t)ticks;
    if (type == RECORD_OTHER) {
        sound = read_operation(decoder, &in, first_field);
    } else if (type != RECORD_LEAVE) {
        sound = enter_from_anywhere(decoder, first_field, type == RECORD_ENTER);
    } else if (position != NO_INDEX) {
        add_event(decoder, EVENT_LEAVE, position, decoder->tick);
        decoder->position = above(decoder, position);
    }
    if (sound && !in.failed && in.at <= in.end) {
        decoder->at = in.at;
        return DECODING_GOES_ON;
    }
    decoder->events.count = count;
    decoder->position = position;
    decoder->tick -= (int64_t)ticks;
    return DECODING_MALFORMED;
}

/* Stops before the first record that is in any way unusual. */
static void read_quickly(struct record_decoder *decoder, int64_t limit)
{
    const struct trace_node *nodes = decoder->source.nodes;
    const uint64_t node_count = decoder->source.node_count;
    const unsigned char *at = decoder->at, *end = decoder->end;
    struct event *event = decoder->events.items + decoder->events.count;
    const struct event *full = decoder->events.items + BATCH;
    uint32_t position = decoder->position;
    int64_t tick = decoder->tick;
    for (; event < full && at < end; event++) {
        const unsigned char *next = at;
        uint64_t head = take_wide(&next), type = head & 3;
        int64_t then = tick + (int64_t)(head >> RECORD_TYPE_BITS);
        if (UNLIKELY(then > limit))
            break;
        uint32_t after = position;
        *event = (struct event){.time = then, .node = position, .kind = EVENT_LEAVE};
        if (type == RECORD_LEAVE) {
            if (UNLIKELY(position == 0))
                break;
            after = nodes[position].parent;
        } else if (type == RECORD_ENTER) {
            uint64_t node = take(&next);
            if (UNLIKELY(node - 1 >= node_count - 1 || nodes[node].parent != position))
                break;
            event->kind = EVENT_ENTER;
            event->node = after = (uint32_t)node;
        } else if (type != RECORD_OTHER ||
                   !take_communication(decoder, &next, take(&next), event)) {
            break;
        }
        if (UNLIKELY(next > end))
            break;
        at = next;
        tick = then;
        position = after;
    }
    decoder->at = at;
    decoder->tick = tick;
    decoder->position = position;
    decoder->events.count = (size_t)(event - decoder->events.items);
}

enum decoding decoder_run(struct record_decoder *decoder, int64_t limit)
{
    LIST_RESERVE(decoder->events, BATCH);
    limit = limit < LAST_MOMENT ? limit : LAST_MOMENT;
    for (;;) {
        if (decoder->position != NO_INDEX)
            read_quickly(decoder, limit);
        if (decoder->events.count >= BATCH)
            return DECODING_GOES_ON;
        enum decoding state = read_slowly(decoder, limit);
        if (state != DECODING_GOES_ON)
            return state;
    }
}

void record_decoder_free(struct record_decoder *decoder)
{
    free(decoder->events.items);
    free(decoder->texts.items);
    free(decoder->counters.items);
    pool_free(&decoder->pool);
}
