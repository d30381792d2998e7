#include "pprof/heap/replay.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/compiler.h"
#include "pprof/util/order.h"

#define DENSE_SITE_NUMBERS (1 << 20)
#define MOST_UNIT_SHIFT 32
#define KIB 1024

struct recent_block {
    struct heap_block block;
    double time_s;
    bool is_live;
};

/* Frames are numbered from 1 in each stream. After a lost block the numbers jump. */
struct frame_name {
    uint64_t number;
    uint32_t index;
};

struct stream_state {
    struct cursor in;
    uint64_t ticket; /* of its next event */
    uint64_t units, address, frame_count;
    double unit_s;
    uint32_t sites[2]; /* for each enum heap_direction; an index plus 1 */
    uint64_t last_site_number;
    uint32_t last_site_frames;
    size_t last_site_end; /* in the books' stacks */
    struct recent_block recent[HEAP_RECENT_BLOCKS];
    unsigned allocations;
    struct heap_block held;
    bool unmapped_anonymous;
    LIST(struct frame_name) frames;
};

ALWAYS_INLINE uint64_t read_uint(struct cursor *in)
{
    return LIKELY(in->at < in->end && *in->at < 0x80) ? *in->at++ : decode_uint(in);
}

static uint64_t step_address(struct stream_state *stream, uint64_t step)
{
    return stream->address += step & 1 ? ~(step >> 1) : step >> 1;
}

static uint64_t read_address(struct stream_state *stream)
{
    return step_address(stream, decode_uint(&stream->in));
}

/* A row plus 1, where 0 stands for none. */
static uint32_t read_optional_row(struct cursor *in)
{
    uint64_t value = decode_uint(in);
    return value <= UINT32_MAX ? (uint32_t)value - 1 : NO_INDEX;
}

static uint8_t layer_of(const struct replay *replay, size_t index, uint8_t owner)
{
    return index < replay->source.layer_count ? replay->source.layers[index] : owner;
}

OUT_OF_LINE static uint32_t find_or_add_site(struct replay *replay, uint64_t number)
{
    uint32_t *known = number < DENSE_SITE_NUMBERS
                          ? &LIST_RESERVE(replay->site_of_number, number + 1)[number]
                          : map_get(&replay->high_site_numbers, &number, sizeof number);
    if (!*known) {
        struct heap_site lost = {.thread = NO_INDEX,
                                 .node = NO_INDEX,
                                 .layer = layer_of(replay, replay->books.sites.count, 0)};
        LIST_APPEND(replay->books.sites, lost);
        *known = (uint32_t)replay->books.sites.count;
    }
    return *known - 1;
}

ALWAYS_INLINE uint32_t site_numbered(struct replay *replay, uint64_t number)
{
    uint32_t known =
        number < replay->site_of_number.capacity ? replay->site_of_number.items[number] : 0;
    return LIKELY(known) ? known - 1 : find_or_add_site(replay, number);
}

static void read_frame(struct replay *replay, struct stream_state *stream)
{
    struct heap_frame frame;
    frame.module = read_optional_row(&stream->in);
    frame.address = decode_uint(&stream->in);
    if (stream->in.failed)
        return;
    LIST_APPEND(stream->frames,
                (struct frame_name){++stream->frame_count, (uint32_t)replay->books.frames.count});
    LIST_APPEND(replay->books.frames, frame);
}

static int number_against_frame(const void *key, const void *frame)
{
    uint64_t number = *(const uint64_t *)key, other = ((const struct frame_name *)frame)->number;
    return COMPARE(number, other);
}

static uint32_t frame_numbered(const struct stream_state *stream, uint64_t number)
{
    const struct frame_name *frames = stream->frames.items;
    size_t count = stream->frames.count;
    if (number - 1 < count && frames[number - 1].number == number)
        return frames[number - 1].index;
    const struct frame_name *found =
        count ? bsearch(&number, frames, count, sizeof *frames, number_against_frame) : NULL;
    return found ? found->index : NO_INDEX;
}

static void read_stack(struct heap_books *books, struct stream_state *stream)
{
    struct cursor *in = &stream->in;
    uint64_t shared = decode_uint(in), added = decode_count(in);
    if (shared > stream->last_site_frames || shared + added > HEAP_MOST_FRAMES) {
        cursor_fail(in);
        return;
    }
    uint32_t *frames =
        LIST_RESERVE(books->stacks, books->stacks.count + shared + added) + books->stacks.count;
    memcpy(frames + added, books->stacks.items + stream->last_site_end - shared,
           shared * sizeof *frames);
    for (size_t i = added; i-- > 0;)
        frames[i] = frame_numbered(stream, decode_uint(in));
    stream->last_site_frames = (uint32_t)(shared + added);
    stream->last_site_end = books->stacks.count += shared + added;
}

static void read_site(struct replay *replay, struct stream_state *stream)
{
    struct cursor *in = &stream->in;
    struct heap_books *books = &replay->books;
    uint64_t number = stream->last_site_number += decode_uint(in);
    struct heap_site site = {.first_frame = books->stacks.count, .is_defined = true};
    site.owner = decode_uint(in) == HEAP_OWNER_MPI ? HEAP_OWNER_MPI : HEAP_OWNER_USER;
    uint64_t function = decode_uint(in);
    site.function = function < HEAP_FUNCTION_COUNT ? (uint8_t)function : HEAP_UNKNOWN_FUNCTION;
    site.thread = read_optional_row(in);
    site.node = (uint32_t)decode_uint(in);
    read_stack(books, stream);
    if (in->failed)
        return;
    site.frame_count = stream->last_site_frames;
    size_t known = books->sites.count;
    uint32_t index = site_numbered(replay, number);
    site.layer = layer_of(replay, index, site.owner);
    if (index == known)
        books->sites.items[index] = site;
}

static void read_start(struct stream_state *stream, double ticks_per_second)
{
    struct cursor *in = &stream->in;
    uint64_t ticket = decode_uint(in), shift = decode_uint(in);
    stream->units = decode_uint(in);
    stream->frame_count = decode_uint(in);
    stream->address = stream->last_site_number = 0;
    stream->sites[0] = stream->sites[1] = stream->last_site_frames = 0;
    if (shift > MOST_UNIT_SHIFT || in->failed) {
        cursor_fail(in);
        return;
    }
    stream->unit_s = (double)(UINT64_C(1) << shift) / ticks_per_second;
    if (ticket != stream->ticket) {
        memset(stream->recent, 0, sizeof stream->recent);
        stream->held.address = 0;
    }
    stream->ticket = ticket;
}

static void read_resident_size(struct replay *replay, struct cursor *in)
{
    uint64_t now = decode_uint(in) * KIB, highest = now + decode_uint(in) * KIB;
    if (in->failed)
        return;
    replay->resident_bytes = now;
    /* The kernel's own peak may lie before the window. */
    if (replay->source.window.from_s > replay->source.window.start_s)
        highest = now;
    if (highest > replay->peak_resident_bytes)
        replay->peak_resident_bytes = highest;
}

/* An address cannot be given out twice, so the free of a block that still has it was lost. */
static void put_block(struct replay *replay, struct heap_block block)
{
    struct heap_block replaced = block_table_put(&replay->blocks, block);
    if (replaced.address)
        books_free(&replay->books, replaced.site, replaced.size, false);
}

ALWAYS_INLINE void allocate_block(struct replay *replay, struct stream_state *stream,
                                  struct heap_block block)
{
    books_allocate(&replay->books, block.site, block.size);
    stream->recent[stream->allocations++ % HEAP_RECENT_BLOCKS] =
        (struct recent_block){block, replay->time_s, true};
}

ALWAYS_INLINE void free_recent(struct replay *replay, struct recent_block *recent)
{
    if (recent->is_live)
        books_free(&replay->books, recent->block.site, recent->block.size,
                   replay->time_s - recent->time_s < SHORT_LIFE_S);
    recent->is_live = false;
}

static void free_block(struct replay *replay, struct stream_state *stream, struct heap_block block)
{
    if (!block.address)
        return;
    for (struct recent_block *recent = stream->recent; recent < stream->recent + HEAP_RECENT_BLOCKS;
         recent++) {
        if (recent->block.address == block.address && recent->is_live &&
            recent->block.site == block.site && recent->block.size == block.size) {
            free_recent(replay, recent);
            return;
        }
    }
    books_free(&replay->books, block.site, block.size, false);
}

static void play_range(struct replay *replay, struct stream_state *stream, uint64_t code)
{
    uint64_t start = read_address(stream), size = decode_uint(&stream->in);
    uint64_t number = code == HEAP_UNMAP ? 0 : decode_uint(&stream->in);
    if (stream->in.failed)
        return;
    if (code == HEAP_UNMAP) {
        stream->unmapped_anonymous = mappings_remove(&replay->mappings, start, size);
    } else if (code == HEAP_MAP || stream->unmapped_anonymous) {
        mappings_add(&replay->mappings, start, size);
        uint32_t site = site_numbered(replay, number);
        replay->books.sites.items[site].usage.mapped_bytes += size;
    }
}

enum outcome {
    PLAYED_EVENT,
    READ_OTHER_RECORD,
    TICKET_JUMPED,
    TIME_PASSED,
};

static enum outcome play_rare(struct replay *replay, struct stream_state *stream, uint64_t code)
{
    switch (code) {
    case HEAP_START:
        read_start(stream, replay->source.ticks_per_second);
        return TICKET_JUMPED;
    case HEAP_FRAME:
        read_frame(replay, stream);
        return READ_OTHER_RECORD;
    case HEAP_SITE:
        read_site(replay, stream);
        return READ_OTHER_RECORD;
    case HEAP_RESIDENT:
        read_resident_size(replay, &stream->in);
        return READ_OTHER_RECORD;
    case HEAP_HOLD:
        stream->held = block_table_take(&replay->blocks, read_address(stream));
        return PLAYED_EVENT;
    case HEAP_RELEASE:
    case HEAP_RESTORE:
        if (code == HEAP_RELEASE)
            free_block(replay, stream, stream->held);
        else
            put_block(replay, stream->held);
        stream->held.address = 0;
        return PLAYED_EVENT;
    case HEAP_MAP:
    case HEAP_UNMAP:
    case HEAP_REMAP:
        play_range(replay, stream, code);
        return PLAYED_EVENT;
    case HEAP_TIME:
        stream->units += decode_uint(&stream->in);
        replay->next_time_s =
            replay->source.window.start_s + (double)stream->units * stream->unit_s;
        return replay->next_time_s > replay->time_s ? TIME_PASSED : READ_OTHER_RECORD;
    case HEAP_EXIT:
        replay->has_exited = true;
        return PLAYED_EVENT;
    default:
        cursor_fail(&stream->in);
        return READ_OTHER_RECORD;
    }
}

ALWAYS_INLINE void play_sized(struct replay *replay, struct stream_state *stream,
                              enum heap_code code, uint64_t size)
{
    struct heap_block block = {.size = size};
    uint32_t site = stream->sites[code == HEAP_FREE ? HEAP_FREEING : HEAP_ALLOCATING];
    if (UNLIKELY(!site))
        cursor_fail(&stream->in);
    if (code == HEAP_ALLOCATE_AT)
        block.address = read_address(stream);
    if (UNLIKELY(stream->in.failed))
        return;
    block.site = site - 1;
    if (code == HEAP_ALLOCATE_AT)
        put_block(replay, block);
    if (code == HEAP_FREE)
        books_free(&replay->books, block.site, block.size, false);
    else
        allocate_block(replay, stream, block);
}

ALWAYS_INLINE enum outcome play_record(struct replay *replay, struct stream_state *stream)
{
    uint64_t head = read_uint(&stream->in), operand = head >> HEAP_CODE_BITS;
    switch (head & ((1 << HEAP_CODE_BITS) - 1)) {
    case HEAP_ALLOCATE:
        play_sized(replay, stream, HEAP_ALLOCATE, operand);
        return PLAYED_EVENT;
    case HEAP_FREE:
        play_sized(replay, stream, HEAP_FREE, operand);
        return PLAYED_EVENT;
    case HEAP_ALLOCATE_AT:
        play_sized(replay, stream, HEAP_ALLOCATE_AT, operand);
        return PLAYED_EVENT;
    case HEAP_FREE_RECENT:
        free_recent(replay,
                    &stream->recent[(stream->allocations - 1 - operand) % HEAP_RECENT_BLOCKS]);
        return PLAYED_EVENT;
    case HEAP_FREE_AT:
        free_block(replay, stream,
                   block_table_take(&replay->blocks, step_address(stream, operand)));
        return PLAYED_EVENT;
    case HEAP_SKIP:
        stream->ticket += operand;
        return TICKET_JUMPED;
    case HEAP_USE_SITE:
        stream->sites[operand & 1] = site_numbered(replay, operand >> 1) + 1;
        return READ_OTHER_RECORD;
    default:
        return play_rare(replay, stream, operand);
    }
}

/* Moves the first of the queue to its place. */
static void sift(struct replay *replay)
{
    struct stream_state **queue = replay->queue, *moving = queue[0];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < replay->queued; at = child) {
        child += child + 1 < replay->queued && queue[child + 1]->ticket < queue[child]->ticket;
        if (queue[child]->ticket >= moving->ticket)
            break;
        queue[at] = queue[child];
    }
    queue[at] = moving;
}

/* A stream's events follow each other until its ticket jumps. A stream that has not yet read its
 * next jump has too low a ticket, so it comes first and reads it. */
static enum outcome play_stream(struct replay *replay, struct stream_state *stream)
{
    uint64_t first = stream->ticket, count = 0;
    enum outcome outcome = READ_OTHER_RECORD;
    while (outcome < TICKET_JUMPED && stream->in.at < stream->in.end) {
        outcome = play_record(replay, stream);
        count += outcome == PLAYED_EVENT;
        stream->ticket += outcome == PLAYED_EVENT;
    }
    if (count) {
        replay->missing_events += first > replay->next_ticket ? first - replay->next_ticket : 0;
        replay->next_ticket = first + count;
        replay->events += count;
    }
    return outcome;
}

static void end_step(struct replay *replay)
{
    struct heap_books *books = &replay->books;
    if (books->high.bytes <= books->now.bytes)
        books->high = books->now;
    if (books->high.bytes > replay->peak.bytes) {
        replay->peak = books->high;
        replay->peak_s = replay->time_s;
    }
}

/* Threads that outlive the end go on while their streams are stored one by one. Past the first to
 * stop, one thread's allocations would count without another's frees. */
static bool is_at_ragged_end(const struct replay *replay)
{
    const struct replay_source *source = &replay->source;
    uint64_t ticket = replay->queue[0]->ticket;
    return ticket > replay->next_ticket && replay->queued < source->stream_count &&
           (replay->has_exited || (source->ends_suddenly && replay->time_s >= source->ending_s)) &&
           replay->missing_events + (ticket - replay->next_ticket) >= source->stream_count;
}

/* False if these were the last. */
static bool play_step(struct replay *replay)
{
    replay->time_s = replay->next_time_s;
    replay->books.high.bytes = 0;
    while (replay->queued && !is_at_ragged_end(replay)) {
        struct stream_state *stream = replay->queue[0];
        if (play_stream(replay, stream) == TIME_PASSED) {
            end_step(replay);
            return true;
        }
        if (!cursor_left(&stream->in)) {
            replay->malformed_blocks += stream->in.failed;
            if (!replay->source.next_block(replay->source.context,
                                           (size_t)(stream - replay->streams), &stream->in))
                replay->queue[0] = replay->queue[--replay->queued];
        }
        sift(replay);
    }
    end_step(replay);
    return false;
}

/* What came before counts only as far as it is still live. False if nothing comes after. */
static bool skip_to_window(struct replay *replay)
{
    bool goes_on = true;
    while (goes_on && replay->next_time_s < replay->source.window.from_s)
        goes_on = play_step(replay);
    books_start_afresh(&replay->books);
    replay->peak = replay->books.now;
    replay->peak_s = replay->time_s = replay->source.window.from_s;
    replay->mappings.peak_bytes = replay->mappings.bytes;
    replay->peak_resident_bytes = replay->resident_bytes;
    return goes_on;
}

bool replay_step(struct replay *replay)
{
    if (replay->is_finished)
        return false;
    const struct heap_window *window = &replay->source.window;
    bool is_early = !replay->is_in_window && window->from_s > window->start_s;
    bool goes_on = is_early ? skip_to_window(replay) : play_step(replay);
    replay->is_in_window = true;
    replay->is_cut_short = goes_on && window->to_s > 0 && replay->next_time_s >= window->to_s;
    if (goes_on && !replay->is_cut_short)
        return true;
    replay->next_time_s = replay->time_s;
    books_settle(&replay->books);
    return replay->is_finished = true;
}

void replay_open(struct replay *replay, struct replay_source source)
{
    *replay = (struct replay){
        .source = source,
        .next_time_s = source.window.start_s,
        .high_site_numbers.value_size = sizeof(uint32_t),
        .streams = allocate(source.stream_count, sizeof *replay->streams),
        .queue = allocate(source.stream_count, sizeof(struct stream_state *)),
        .queued = source.stream_count,
    };
    for (size_t i = 0; i < source.stream_count; i++)
        replay->queue[i] = &replay->streams[i];
}

void replay_close(struct replay *replay)
{
    for (size_t i = 0; i < replay->source.stream_count; i++)
        free(replay->streams[i].frames.items);
    free(replay->streams);
    free(replay->queue);
    free(replay->site_of_number.items);
    free(replay->blocks.slots);
    map_clear(&replay->high_site_numbers);
    mappings_free(&replay->mappings);
    books_release(&replay->books);
}
