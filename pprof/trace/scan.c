#include "pprof/trace/scan.h"

#include <stdlib.h>

#include "lib/base/hash.h"
#include "pprof/trace/ordinals.h"
#include "pprof/trace/records.h"
#include "pprof/trace/thumbnail.h"

/* A stream may skip this many numbers of nodes, beyond one for each of its bytes. */
#define SPARE_LATE_NODES 4096
#define SLOWEST_EXIT_S 5

struct scan {
    struct record_decoder decoder; /* first, for learn() */
    const struct process_facts *facts;
    struct process_index process;
    struct uncertain_receives receives;
    struct painter painter;
    struct buffer thumbnail;
    uint64_t calls;
    int64_t latest_tick;
    struct pool pool;

    /* Of the stream. */
    uint32_t number;
    LIST(struct trace_node) nodes;
    uint32_t known_nodes;
    uint64_t most_nodes;
    LIST(struct trace_frame) frames;
    bool after_gap;
};

static bool learn(struct record_decoder *decoder, uint64_t node, uint32_t parent)
{
    struct scan *scan = (struct scan *)decoder;
    if (node < scan->known_nodes)
        return true;
    if (node >= scan->most_nodes)
        return false;
    /* A site of 0 marks those whose parent is still a guess. */
    while (scan->nodes.count <= node)
        LIST_APPEND(scan->nodes, (struct trace_node){0});
    struct trace_node *late = &scan->nodes.items[node];
    if (late->site == 0 && parent < node)
        *late = (struct trace_node){
            .parent = parent, .site = NO_INDEX, .in_mpi = scan->nodes.items[parent].in_mpi};
    decoder->source.nodes = scan->nodes.items;
    decoder->source.node_count = (uint32_t)scan->nodes.count;
    return true;
}

static void note_damage(struct scan *scan, const char *problem)
{
    if (!scan->process.problem)
        scan->process.problem = problem;
    scan->process.traits |= TRAIT_DAMAGED;
    scan->after_gap = true;
}

static void note_span(struct scan *scan, const struct event *event)
{
    const struct trace_node *node = &scan->nodes.items[event->node];
    struct process_index *process = &scan->process;
    if (event->kind == EVENT_LEAVE && node->starts_mpi && process->span_start == NO_TICK) {
        process->span_start = event->time;
        process->mpi_thread = scan->number;
    }
    if (event->kind == EVENT_ENTER && node->ends_mpi && process->span_end == NO_TICK)
        process->span_end = event->time;
}

static void note_other(struct scan *scan, struct trace_frame *frame, const struct event *event)
{
    if (event->node >= scan->known_nodes && event->kind >= EVENT_SEND &&
        event->kind <= EVENT_ONE_SIDED)
        scan->nodes.items[event->node].is_mpi = scan->nodes.items[event->node].in_mpi = true;
    if (event->kind == EVENT_SEND) {
        frame->messages++;
        frame->bytes_sent += event->message.bytes;
    } else if (event->flags & EVENT_UNCERTAIN) {
        uncertain_receives_add(&scan->receives, event);
    } else if (event->kind == EVENT_CALL) {
        scan->calls += event->node != 0;
    } else if (event->kind == EVENT_MARK) {
        frame->marks++;
        LIST_APPEND(scan->painter.incidents, (struct incident){event->time, NO_TICK});
    } else if (event->kind == EVENT_FLUSH &&
               event->flush_duration < LAST_MOMENT - frame->flush_ticks) {
        frame->flushes++;
        frame->flush_ticks += event->flush_duration;
        LIST_APPEND(scan->painter.incidents, (struct incident){event->time, event->flush_duration});
    }
}

static void take_events(struct scan *scan, struct trace_frame *frame)
{
    size_t count = scan->decoder.events.count;
    const struct event *event = scan->decoder.events.items;
    const struct trace_node *nodes = scan->nodes.items;
    struct painter *painter = &scan->painter;
    struct stay *stay = LIST_RESERVE(painter->stays, painter->stays.count + count);
    stay += painter->stays.count;
    uint64_t calls = 0;
    for (size_t i = 0; i < count; i++, event++) {
        const struct trace_node *node = &nodes[event->node];
        if (event->kind > EVENT_LEAVE) {
            note_other(scan, frame, event);
            continue;
        }
        bool enters = event->kind == EVENT_ENTER;
        uint32_t parent = event->node ? node->parent : NO_INDEX;
        *stay++ = (struct stay){event->time, enters ? event->node : parent};
        calls += enters & !event->flags & (event->node != 0);
        if (node->starts_mpi | node->ends_mpi)
            note_span(scan, event);
    }
    painter->stays.count = (size_t)(stay - painter->stays.items);
    scan->calls += calls;
    frame->events += count;
    scan->decoder.events.count = 0;
}

static void finish_frame(struct scan *scan, struct trace_frame *frame)
{
    buffer_clear(&scan->thumbnail);
    thumbnail_paint(&scan->painter, scan->nodes.items, (uint32_t)scan->nodes.count, frame,
                    &scan->thumbnail);
    if (scan->thumbnail.failed)
        out_of_memory();
    const unsigned char *kept =
        (const unsigned char *)pool_copy(&scan->pool, scan->thumbnail.bytes, scan->thumbnail.size);
    frame->thumbnail = (struct cursor){.at = kept, .end = kept + scan->thumbnail.size};
    LIST_APPEND(scan->frames, *frame);
}

/* False if the rest of the block is malformed. What precedes that is kept. */
static bool scan_frame(struct scan *scan, struct trace_frame frame, struct cursor *rest)
{
    struct record_decoder *decoder = &scan->decoder;
    frame.after_gap = scan->after_gap;
    if (frame.after_gap)
        decoder->position = NO_INDEX;
    uint32_t position = decoder->position;
    if (!decoder_begin_frame(decoder, *rest, decoder->tick, LAST_MOMENT))
        return false;
    scan->after_gap = false;
    frame.first_tick = decoder->tick;
    LIST_APPEND(scan->painter.stays, (struct stay){frame.first_tick, position});
    enum decoding state;
    do {
        state = decoder_run(decoder, LAST_MOMENT);
        take_events(scan, &frame);
    } while (state == DECODING_GOES_ON);
    frame.last_tick = decoder->tick;
    frame.last_node = decoder->position;
    frame.size = (uint32_t)(decoder->at - rest->at);
    frame.checksum = hash_bytes(rest->at, frame.size);
    finish_frame(scan, &frame);
    rest->at = decoder->at;
    return state == DECODING_AT_FRAME_END;
}

static void scan_block(struct scan *scan, struct stream_reader *blocks, uint32_t number)
{
    size_t size = blocks->bytes.count;
    const unsigned char *bytes = LIST_RESERVE(blocks->bytes, size + RECORD_SLACK);
    struct cursor rest = {.at = bytes, .end = bytes + size};
    scan->most_nodes = scan->most_nodes + size < INT32_MAX ? scan->most_nodes + size : INT32_MAX;
    while (cursor_left(&rest))
        if (!scan_frame(scan, (struct trace_frame){.block = number, .offset = rest.at - bytes},
                        &rest)) {
            note_damage(scan, "is malformed");
            return;
        }
}

/* A process stores its open blocks as it exits, just before its profile. */
static bool lacks_its_end(const struct scan *scan, const struct stream_extent *extent)
{
    const struct process_facts *facts = scan->facts;
    double lag = (double)facts->last_tick - (double)extent->end[-1].header.last_tick;
    return facts->traits == TRAIT_COMPLETE && facts->off_since == NO_TICK && extent->number == 0 &&
           scan->decoder.position != NO_INDEX && scan->calls < facts->calls &&
           lag > SLOWEST_EXIT_S * facts->ticks_per_second;
}

static void scan_blocks(struct scan *scan, const struct stream_extent *extent)
{
    struct stream_reader blocks = {.rest = *extent};
    bool drops_early = scan->facts->traits & TRAIT_KEPT_LAST;
    for (uint64_t lost = 0;; lost = blocks.lost_blocks) {
        struct cursor block;
        bool found = stream_reader_next(&blocks, &block);
        if (blocks.lost_blocks > lost && (blocks.problem || !drops_early))
            note_damage(scan, blocks.problem ? blocks.problem : "is missing");
        scan->after_gap |= blocks.lost_blocks > lost;
        if (!found)
            break;
        scan_block(scan, &blocks, (uint32_t)(blocks.chunk - extent->first));
    }
    if (lacks_its_end(scan, extent))
        note_damage(scan, "is missing");
    stream_reader_free(&blocks);
}

static void *copy_into(struct pool *pool, const void *items, size_t count, size_t size)
{
    return memcpy(pool_allocate(pool, count, size), items, count * size);
}

static void keep_stream(struct scan *scan)
{
    const struct trace_frame *last = &scan->frames.items[scan->frames.count - 1];
    struct stream_frames stream = {
        .number = scan->number,
        .frames = copy_into(&scan->pool, scan->frames.items, scan->frames.count, sizeof *last),
        .frame_count = scan->frames.count,
        .end_tick = last->last_node == NO_INDEX || scan->after_gap ? last->last_tick : NO_TICK,
        .known_nodes = scan->known_nodes,
        .late_count = scan->nodes.count - scan->known_nodes,
    };
    stream.late_nodes = pool_allocate(&scan->pool, stream.late_count, sizeof *stream.late_nodes);
    for (size_t i = 0; i < stream.late_count; i++) {
        const struct trace_node *node = &scan->nodes.items[scan->known_nodes + i];
        stream.late_nodes[i] = (struct late_node){node->parent, node->is_mpi};
    }
    if (last->last_tick > scan->latest_tick)
        scan->latest_tick = last->last_tick;
    scan->process.streams[scan->process.stream_count++] = stream;
}

static void scan_stream(struct scan *scan, const struct stream_extent *extent,
                        const struct node_table *table)
{
    struct record_decoder *decoder = &scan->decoder;
    scan->number = extent->number;
    scan->nodes.count = scan->known_nodes = table->node_count;
    memcpy(LIST_RESERVE(scan->nodes, table->node_count), table->nodes,
           table->node_count * sizeof *table->nodes);
    scan->most_nodes = (uint64_t)table->node_count + SPARE_LATE_NODES;
    scan->frames.count = 0;
    scan->after_gap = false;
    decoder->source.nodes = scan->nodes.items;
    decoder->source.node_count = table->node_count;
    decoder->position = NO_INDEX;
    decoder->tick = 0;
    scan_blocks(scan, extent);
    if (scan->frames.count)
        keep_stream(scan);
}

static int64_t first_known(int64_t first, int64_t second, int64_t third)
{
    return first != NO_TICK ? first : second != NO_TICK ? second : third;
}

/* A copy of a trace stops at its last moment. That costs nothing if MPI's start and end are in it.
 */
static unsigned traits_of_stops(const struct scan *scan)
{
    int64_t stop = scan->decoder.first_stop;
    if (stop < scan->facts->last_tick || scan->facts->off_since != NO_TICK)
        return TRAIT_HAS_GAPS;
    bool spans_mpi = scan->process.span_start != NO_TICK && scan->process.span_end != NO_TICK;
    return stop == INT64_MAX || spans_mpi ? 0 : TRAIT_EXCERPT;
}

static void finish_process(struct scan *scan)
{
    const struct process_facts *facts = scan->facts;
    struct process_index *process = &scan->process;
    process->traits |= traits_of_stops(scan);
    int64_t end = facts->off_since != NO_TICK ? facts->off_since : scan->latest_tick;
    for (size_t i = 0; i < process->stream_count; i++) {
        struct stream_frames *stream = &process->streams[i];
        int64_t last = stream->frames[stream->frame_count - 1].last_tick;
        if (stream->end_tick == NO_TICK)
            stream->end_tick = end > last ? end : last;
    }
    /* The clock samples were taken in the two routines, which a filter may have hidden. */
    process->span_start = first_known(facts->span_start, process->span_start,
                                      facts->sample_count > 0 ? facts->samples[0].own : 0);
    process->span_end = first_known(facts->span_end, process->span_end,
                                    facts->sample_count > 1 ? facts->samples[1].own : LAST_MOMENT);
    process->measured_counters = scan->decoder.measured_counters;
    process->traits |= (scan->calls < facts->calls ? TRAIT_FILTERED : 0) |
                       (scan->receives.list.count ? TRAIT_UNCERTAIN : 0);
    process->ordinals =
        uncertain_receives_settle(&scan->receives, &process->ordinal_count, &scan->pool);
}

void scan_process(const struct process_to_scan *process, struct buffer *findings)
{
    struct scan scan = {
        .decoder = {.learn = learn, .source = process->numbers, .first_stop = INT64_MAX},
        .facts = &process->facts,
        .process = {.traits = process->facts.traits, .span_start = NO_TICK, .span_end = NO_TICK},
        .latest_tick = process->facts.last_tick,
    };
    scan.process.streams =
        pool_allocate(&scan.pool, process->stream_count, sizeof *scan.process.streams);
    for (size_t i = 0; i < process->stream_count; i++)
        scan_stream(&scan, &process->streams[i], &process->tables[i]);
    finish_process(&scan);
    process_index_encode_findings(&scan.process, findings);
    record_decoder_free(&scan.decoder);
    painter_free(&scan.painter);
    buffer_free(&scan.thumbnail);
    free(scan.receives.list.items);
    free(scan.nodes.items);
    free(scan.frames.items);
    pool_free(&scan.pool);
}
