#include "pprof/trace/index.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/model/decoder.h"
#include "pprof/util/order.h"
#include "pprof/util/wire.h"

#define SMALLEST_FRAME_ROW 14

struct trace_index *trace_index_new(const struct run *run)
{
    struct trace_index *index = allocate(1, sizeof *index);
    if (run)
        stream_index_open(&index->streams, run, CHUNK_TRACE);
    return index;
}

void trace_index_free(struct trace_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->processes.count; i++)
        free(index->processes.items[i].clock.knots);
    free(index->processes.items);
    stream_index_close(&index->streams);
    pool_free(&index->pool);
    free(index);
}

static void encode_stream(const struct stream_frames *stream, struct buffer *out)
{
    ENCODE_UINTS(out, stream->number, stream->known_nodes, stream->late_count);
    for (size_t i = 0; i < stream->late_count; i++)
        ENCODE_UINTS(out, stream->late_nodes[i].parent, stream->late_nodes[i].is_mpi);
    encode_uint(out, stream->frame_count);
    int64_t tick = 0;
    for (size_t i = 0; i < stream->frame_count; i++) {
        const struct trace_frame *frame = &stream->frames[i];
        ENCODE_UINTS(out, frame->first_tick - tick, frame->last_tick - frame->first_tick,
                     frame->block, frame->offset, frame->size, frame->checksum,
                     (uint32_t)(frame->last_node + 1), frame->after_gap, frame->events,
                     frame->messages, frame->bytes_sent, frame->mpi_ticks, frame->marks,
                     frame->flushes, frame->flush_ticks);
        encode_bytes(out, frame->thumbnail.at, cursor_left(&frame->thumbnail));
        tick = frame->last_tick;
    }
    encode_uint(out, stream->end_tick - tick);
}

void process_index_encode_findings(const struct process_index *process, struct buffer *out)
{
    ENCODE_UINTS(out, process->traits, process->span_start, process->span_end, process->mpi_thread,
                 process->measured_counters);
    encode_text(out, process->problem ? process->problem : "");
    encode_uint(out, process->ordinal_count);
    for (size_t i = 0; i < process->ordinal_count; i++)
        ENCODE_UINTS(out, process->ordinals[i].request, process->ordinals[i].ordinal);
    encode_uint(out, process->stream_count);
    for (size_t i = 0; i < process->stream_count; i++)
        encode_stream(&process->streams[i], out);
}

static uint64_t decode_at_most(struct cursor *in, uint64_t most)
{
    uint64_t value = decode_uint(in);
    if (value <= most)
        return value;
    cursor_fail(in);
    return 0;
}

static int64_t decode_tick_after(struct cursor *in, int64_t tick)
{
    return tick + (int64_t)decode_at_most(in, (uint64_t)(LAST_MOMENT - tick));
}

static void decode_frame(struct cursor *in, const struct stream_frames *stream,
                         struct trace_frame *frame, int64_t tick)
{
    frame->first_tick = decode_tick_after(in, tick);
    frame->last_tick = decode_tick_after(in, frame->first_tick);
    frame->block = decode_at_most(in, stream->blocks->end - stream->blocks->first - 1);
    frame->offset = decode_at_most(in, LARGEST_STREAM_BLOCK);
    frame->size = decode_at_most(in, LARGEST_STREAM_BLOCK - frame->offset);
    frame->checksum = decode_uint(in);
    frame->last_node = (uint32_t)decode_at_most(in, stream->known_nodes + stream->late_count) - 1;
    frame->after_gap = decode_uint(in);
    frame->events = decode_uint(in);
    frame->messages = (uint32_t)decode_uint(in);
    frame->bytes_sent = decode_uint(in);
    frame->mpi_ticks = decode_tick_after(in, 0);
    frame->marks = (uint32_t)decode_uint(in);
    frame->flushes = (uint32_t)decode_uint(in);
    frame->flush_ticks = decode_tick_after(in, 0);
    frame->thumbnail = decode_bytes(in);
}

static void decode_stream(struct cursor *in, struct stream_frames *stream, struct pool *pool)
{
    stream->known_nodes = decode_at_most(in, INT32_MAX);
    stream->late_count = decode_count(in);
    stream->late_nodes = pool_allocate(pool, stream->late_count, sizeof *stream->late_nodes);
    for (size_t i = 0; i < stream->late_count; i++) {
        stream->late_nodes[i].parent = decode_at_most(in, stream->known_nodes + i - 1);
        stream->late_nodes[i].is_mpi = decode_uint(in);
    }
    stream->frame_count = decode_at_most(in, cursor_left(in) / SMALLEST_FRAME_ROW);
    if (stream->frame_count == 0 || stream->known_nodes == 0)
        cursor_fail(in);
    stream->frames = pool_allocate(pool, stream->frame_count, sizeof *stream->frames);
    int64_t tick = 0;
    uint64_t events = 0;
    for (size_t i = 0; i < stream->frame_count; i++) {
        struct trace_frame *frame = &stream->frames[i];
        decode_frame(in, stream, frame, tick);
        frame->events_before = events;
        events += frame->events;
        tick = frame->last_tick;
    }
    stream->end_tick = decode_tick_after(in, tick);
}

static void decode_streams(struct cursor *in, struct trace_index *index,
                           struct process_index *process)
{
    size_t left;
    const struct stream_extent *blocks = stream_index_rank(&index->streams, process->rank, &left);
    process->stream_count = decode_at_most(in, left);
    process->streams = pool_allocate(&index->pool, process->stream_count, sizeof *process->streams);
    process->first_tick = LAST_MOMENT;
    for (size_t i = 0; i < process->stream_count; i++, left--, blocks++) {
        struct stream_frames *stream = &process->streams[i];
        stream->number = (uint32_t)decode_uint(in);
        for (; left && blocks->number != stream->number; left--)
            blocks++;
        if (left == 0) {
            cursor_fail(in);
            return;
        }
        stream->blocks = blocks;
        decode_stream(in, stream, &index->pool);
        if (in->failed)
            return;
        if (stream->frames[0].first_tick < process->first_tick)
            process->first_tick = stream->frames[0].first_tick;
        if (stream->end_tick > process->last_tick)
            process->last_tick = stream->end_tick;
    }
}

struct process_index *trace_index_add(struct trace_index *index, uint32_t rank,
                                      struct cursor findings)
{
    struct process_index process = {.rank = rank, .findings = findings};
    struct cursor *in = &findings;
    process.traits = (unsigned)decode_uint(in);
    process.span_start = decode_tick_after(in, 0);
    process.span_end = decode_tick_after(in, 0);
    process.mpi_thread = (uint32_t)decode_uint(in);
    process.measured_counters = decode_at_most(in, COUNTER_LIMIT);
    process.problem = decode_text_into(&index->pool, in);
    process.ordinal_count = decode_count(in);
    process.ordinals = pool_allocate(&index->pool, process.ordinal_count, sizeof *process.ordinals);
    for (size_t i = 0; i < process.ordinal_count; i++) {
        process.ordinals[i].request = decode_uint(in);
        process.ordinals[i].ordinal = decode_uint(in);
    }
    decode_streams(in, index, &process);
    size_t count = index->processes.count;
    if (in->failed || process.stream_count == 0 ||
        (count && index->processes.items[count - 1].rank >= rank))
        return NULL;
    LIST_APPEND(index->processes, process);
    index->thread_count += process.stream_count;
    return &index->processes.items[count];
}

void process_index_encode(const struct process_index *process, struct buffer *out)
{
    const struct clock_map *clock = &process->clock;
    encode_bytes(out, process->findings.at, cursor_left(&process->findings));
    ENCODE_UINTS(out, process->clock_number, clock->origin);
    encode_real(out, clock->origin_ns);
    encode_real(out, clock->ns_per_tick);
    encode_uint(out, clock->knot_count);
    for (size_t i = 0; i < clock->knot_count; i++) {
        encode_uint(out, clock->knots[i].at - (i ? clock->knots[i - 1].at : 0));
        encode_int(out, clock->knots[i].shift);
    }
}

bool trace_index_decode(struct trace_index *index, uint32_t rank, struct cursor in)
{
    struct process_index *process = trace_index_add(index, rank, decode_bytes(&in));
    if (!process)
        return false;
    struct clock_map *clock = &process->clock;
    process->clock_number = (uint32_t)decode_uint(&in);
    clock->origin = decode_tick_after(&in, 0);
    clock->origin_ns = decode_real(&in);
    clock->ns_per_tick = decode_real(&in);
    clock->knot_count = decode_count(&in);
    clock->knots = allocate(clock->knot_count, sizeof *clock->knots);
    for (size_t i = 0; i < clock->knot_count; i++) {
        clock->knots[i].at = decode_tick_after(&in, i ? clock->knots[i - 1].at : 0);
        clock->knots[i].shift = decode_int(&in);
    }
    time_knots_repair(clock->knots, clock->knot_count);
    return !in.failed && isfinite(clock->origin_ns) && clock->ns_per_tick > 1e-12 &&
           clock->ns_per_tick < 1e12;
}

static int rank_against_process(const void *key, const void *process)
{
    uint32_t rank = *(const uint32_t *)key, other = ((const struct process_index *)process)->rank;
    return COMPARE(rank, other);
}

const struct process_index *trace_index_find(const struct trace_index *index, uint32_t rank)
{
    if (index->processes.count == 0)
        return NULL;
    return bsearch(&rank, index->processes.items, index->processes.count,
                   sizeof *index->processes.items, rank_against_process);
}

void process_index_span(const struct process_index *process, trace_time *start, trace_time *end)
{
    int64_t first = time_within(process->span_start, process->first_tick, process->last_tick);
    *start = clock_time(&process->clock, first);
    *end = clock_time(&process->clock, time_within(process->span_end, first, process->last_tick));
}

size_t stream_frame_before(const struct stream_frames *stream, int64_t tick)
{
    size_t first = 0;
    for (size_t end = stream->frame_count; end - first > 1;) {
        size_t middle = first + (end - first) / 2;
        if (stream->frames[middle].first_tick < tick)
            first = middle;
        else
            end = middle;
    }
    return first;
}
