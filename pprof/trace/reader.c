#include "pprof/trace/reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/hash.h"
#include "pprof/util/folder.h"
#include "pprof/util/order.h"

/* What all threads' readers together may hold beyond a frame each. A compressed block gets more,
 * since it can only be read whole. */
#define PLAIN_BUDGET ((size_t)32 << 20)
#define COMPRESSED_BUDGET ((size_t)256 << 20)
#define MOST_READ_AHEAD ((size_t)128 << 10)

enum stage {
    STAGE_SEEKING,
    STAGE_IN_FRAME,
    STAGE_BETWEEN_FRAMES,
    STAGE_DONE,
};

struct trace_reader {
    struct record_decoder decoder;
    enum stage stage;
    trace_time from, to;
    int64_t first_tick, last_tick; /* of the window */
    int64_t last_expected;
    size_t next_frame;
    size_t first_held, end_held; /* the frames that `bytes` holds */
    unsigned char *bytes;
    size_t capacity;
};

struct trace_reader *source_reader_open(const struct thread_source *source, trace_time from,
                                        trace_time to)
{
    struct trace_reader *reader = allocate(1, sizeof *reader);
    const struct clock_map *clock = &source->process->clock;
    reader->decoder.source = *source;
    reader->decoder.position = NO_INDEX;
    reader->decoder.measured_counters = source->process->measured_counters;
    reader->from = from;
    reader->to = to;
    reader->first_tick = clock_first_tick(clock, from);
    reader->last_tick = to < LAST_MOMENT ? clock_first_tick(clock, to + 1) - 1 : LAST_MOMENT;
    reader->last_expected = reader->last_tick;
    if (from > to || reader->first_tick > source->stream->end_tick)
        reader->stage = STAGE_DONE;
    return reader;
}

struct trace_reader *trace_reader_open(const struct trace *trace, size_t thread, trace_time from,
                                       trace_time to)
{
    return source_reader_open(&trace->sources.items[thread], from, to);
}

void reader_expect_end(struct trace_reader *reader, trace_time time)
{
    reader->last_expected = clock_first_tick(&reader->decoder.source.process->clock, time);
}

void trace_reader_close(struct trace_reader *reader)
{
    if (!reader)
        return;
    record_decoder_free(&reader->decoder);
    free(reader->bytes);
    free(reader);
}

static bool read_plain(const struct stream_chunk *block, size_t offset, unsigned char *bytes,
                       size_t size)
{
    int file = open(block->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    ssize_t got = read_at(file, bytes, size, block->offset + offset);
    close(file);
    return got == (ssize_t)size;
}

static bool read_compressed(const struct stream_chunk *block, size_t offset, unsigned char *bytes,
                            size_t size)
{
    struct stream_reader blocks = {.rest = {.first = block, .end = block + 1}};
    struct cursor whole;
    bool found = stream_reader_next(&blocks, &whole) && offset + size <= cursor_left(&whole);
    if (found)
        memcpy(bytes, whole.at + offset, size);
    stream_reader_free(&blocks);
    return found;
}

/* There may be a reader for every thread, so it grows by no more than frames differ. */
static void make_room(struct trace_reader *reader, size_t size)
{
    if (size <= reader->capacity)
        return;
    free(reader->bytes);
    reader->capacity = size + size / 32;
    reader->bytes = allocate(reader->capacity, 1);
}

/* Reads a frame, and some that follow it in its block and in the window. */
static void hold_from(struct trace_reader *reader, size_t number)
{
    const struct thread_source *source = &reader->decoder.source;
    const struct trace_frame *first = &source->stream->frames[number], *last = first;
    const struct trace_frame *end = source->stream->frames + source->stream->frame_count;
    const struct stream_chunk *block = &source->stream->blocks->first[first->block];
    bool is_plain = block->header.encoding == ENCODING_PLAIN;
    size_t room = (is_plain ? PLAIN_BUDGET : COMPRESSED_BUDGET) / source->index->thread_count;
    if (is_plain)
        room = reader->end_held == 0 ? 0 : room < MOST_READ_AHEAD ? room : MOST_READ_AHEAD;
    size_t size = first->size;
    while (last + 1 < end && last[1].block == first->block &&
           last[1].offset == first->offset + size && size + last[1].size <= room &&
           last[1].first_tick <= reader->last_expected)
        size += (++last)->size;
    make_room(reader, size + RECORD_SLACK);
    bool read =
        (is_plain ? read_plain : read_compressed)(block, first->offset, reader->bytes, size);
    reader->first_held = number;
    reader->end_held = read ? number + (size_t)(last - first) + 1 : number;
}

static bool fetch(struct trace_reader *reader, size_t number, struct cursor *bytes)
{
    if (number >= reader->end_held)
        hold_from(reader, number);
    if (number >= reader->end_held)
        return false;
    const struct trace_frame *frames = reader->decoder.source.stream->frames;
    bytes->at = reader->bytes + (frames[number].offset - frames[reader->first_held].offset);
    bytes->end = bytes->at + frames[number].size;
    return hash_bytes(bytes->at, frames[number].size) == frames[number].checksum;
}

static void lose_rest_of_frame(struct trace_reader *reader)
{
    reader->decoder.source.index->is_outdated = true;
    decoder_move(&reader->decoder, NO_INDEX, reader->decoder.tick);
    reader->stage = STAGE_BETWEEN_FRAMES;
}

/* Leaves the position open if the window ends first. */
static void begin_next_frame(struct trace_reader *reader)
{
    struct record_decoder *decoder = &reader->decoder;
    const struct stream_frames *stream = decoder->source.stream;
    if (reader->next_frame == stream->frame_count) {
        if (stream->end_tick <= reader->last_tick)
            decoder_move(decoder, NO_INDEX,
                         stream->end_tick > decoder->tick ? stream->end_tick : decoder->tick);
        reader->stage = STAGE_DONE;
        return;
    }
    const struct trace_frame *frame = &stream->frames[reader->next_frame];
    struct cursor bytes = {0};
    if (frame->after_gap)
        decoder_move(decoder, NO_INDEX, decoder->tick);
    if (frame->first_tick > reader->last_tick) {
        reader->stage = STAGE_DONE;
        return;
    }
    int64_t earliest = frame->first_tick > decoder->tick ? frame->first_tick : decoder->tick;
    reader->stage = STAGE_IN_FRAME;
    if (!fetch(reader, reader->next_frame++, &bytes) ||
        !decoder_begin_frame(decoder, bytes, earliest, earliest))
        lose_rest_of_frame(reader);
}

static void decode(struct trace_reader *reader, int64_t limit, enum stage at_limit)
{
    switch (decoder_run(&reader->decoder, limit)) {
    case DECODING_GOES_ON:
        return;
    case DECODING_AT_LIMIT:
        reader->stage = at_limit;
        return;
    case DECODING_AT_FRAME_END:
        reader->stage = STAGE_BETWEEN_FRAMES;
        return;
    case DECODING_MALFORMED:
        lose_rest_of_frame(reader);
    }
}

/* Passes what precedes the window, and enters what is open at its start. */
static void seek(struct trace_reader *reader)
{
    struct record_decoder *decoder = &reader->decoder;
    const struct stream_frames *stream = decoder->source.stream;
    size_t number = stream_frame_before(stream, reader->first_tick);
    const struct trace_frame *frame = &stream->frames[number];
    reader->next_frame = number;
    reader->stage = STAGE_BETWEEN_FRAMES;
    if (frame->first_tick >= reader->first_tick)
        return;
    if (frame->last_tick < reader->first_tick) {
        reader->next_frame++;
        decoder->tick = frame->last_tick;
        if (frame->last_node < decoder->source.node_count)
            decoder->position = frame->last_node;
    } else {
        begin_next_frame(reader);
        for (; reader->stage == STAGE_IN_FRAME; decoder->events.count = 0)
            decode(reader, reader->first_tick - 1, STAGE_SEEKING);
        reader->stage = reader->stage == STAGE_SEEKING ? STAGE_IN_FRAME : reader->stage;
    }
    bool in_gap = reader->stage == STAGE_BETWEEN_FRAMES &&
                  reader->next_frame < stream->frame_count && frame[1].after_gap;
    uint32_t position = in_gap ? NO_INDEX : decoder->position;
    decoder->position = NO_INDEX;
    decoder->events.count = 0;
    decoder_move(decoder, position, reader->from);
}

static int request_against_ordinal(const void *key, const void *settled)
{
    return COMPARE(*(const uint64_t *)key, ((const struct settled_ordinal *)settled)->request);
}

static void settle_ordinals(const struct process_index *process, struct event *events, size_t count)
{
    for (struct event *event = events; event < events + count; event++) {
        if (!(event->flags & EVENT_UNCERTAIN))
            continue;
        event->flags &= (uint8_t)~EVENT_UNCERTAIN;
        const struct settled_ordinal *settled =
            bsearch(&event->request, process->ordinals, process->ordinal_count,
                    sizeof *process->ordinals, request_against_ordinal);
        if (settled)
            event->message.ordinal = settled->ordinal;
    }
}

size_t trace_reader_next(struct trace_reader *reader, const struct event **events)
{
    struct record_decoder *decoder = &reader->decoder;
    const struct process_index *process = decoder->source.process;
    decoder->events.count = 0;
    if (reader->stage == STAGE_SEEKING)
        seek(reader);
    size_t timed = decoder->events.count;
    while (reader->stage != STAGE_DONE && decoder->events.count == timed) {
        if (reader->stage == STAGE_BETWEEN_FRAMES)
            begin_next_frame(reader);
        if (reader->stage == STAGE_IN_FRAME)
            decode(reader, reader->last_tick, STAGE_DONE);
    }
    if (decoder->events.count > timed) {
        struct event *decoded = decoder->events.items + timed;
        clock_apply(&process->clock, decoded, decoder->events.count - timed);
        if (process->traits & TRAIT_UNCERTAIN)
            settle_ordinals(process, decoded, decoder->events.count - timed);
        /* A frame that is lost ends where the one before did, which may be outside the window. */
        for (size_t i = 0; timed + i < decoder->events.count && decoded[i].time < reader->from; i++)
            decoded[i].time = reader->from;
    }
    if (reader->stage == STAGE_DONE)
        decoder_move(decoder, NO_INDEX, reader->to);
    *events = decoder->events.items;
    return decoder->events.count;
}
