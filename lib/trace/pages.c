#include "lib/trace/pages.h"

#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/output/run.h"
#include "lib/output/streams.h"
#include "lib/trace/switches.h"

/* Short-lived threads stay small. */
#define FIRST_BLOCK ((size_t)16 * 1024)
/* A frame's start, a text, the counters and the record that they go with; and as much again for a
 * signal handler's. */
#define LARGEST_RECORDS 4096
/* A block is flushed before a timer starts, if that comes soon enough, rather than inside a call.
 */
#define EAGER_MARGIN 4096
#define MOST_SPARE_BLOCKS 256

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stream *spares[MOST_SPARE_BLOCKS];
static size_t spare_count;

const struct node *traced_position(const struct thread *thread)
{
    const struct node *node = LOAD(thread->current);
    while (node && LOAD(node->tracing) == NODE_UNTRACED)
        node = node->parent;
    return node;
}

/* As changes from `recorded`, which then holds them. */
static void put_counters(struct thread *thread, uint64_t wall, const int64_t *values,
                         int64_t *recorded)
{
    struct pen *pen = &thread->pen;
    unsigned char *at = put_uint(put_op(pen, OP_COUNTERS, wall), thread->counter_count);
    for (unsigned i = 0; i < thread->counter_count; i++) {
        at = put_uint(at, folded(values[i] - recorded[i]));
        recorded[i] = values[i];
    }
    pen->at = (uint32_t)(at - pen->stream->bytes);
}

void page_counters(struct thread *thread, uint64_t wall)
{
    int64_t *recorded = thread->tracer->counters;
    unsigned same = 0;
    while (same < thread->counter_count && recorded[same] == thread->counter_totals[same])
        same++;
    if (same < thread->counter_count)
        put_counters(thread, wall, thread->counter_totals, recorded);
}

uint32_t page_text(struct thread *thread, const char *text, bool is_lasting)
{
    struct tracer *tracer = thread->tracer;
    size_t slot = (uintptr_t)text / 16 % KNOWN_TEXTS;
    if (is_lasting && tracer->texts[slot].address == text)
        return tracer->texts[slot].number;
    size_t length = strnlen(text, TRACE_LONGEST_TEXT);
    unsigned char *at = put_uint(put_op(&thread->pen, OP_TEXT, thread->pen.last), length);
    record_done(thread, mempcpy(at, text, length));
    tracer->texts[slot].address = is_lasting ? text : NULL;
    return tracer->texts[slot].number = tracer->text_count++;
}

static uint32_t eager_limit(const struct stream *stream)
{
    return stream->capacity - LARGEST_RECORDS - EAGER_MARGIN;
}

static void begin_frame(struct thread *thread)
{
    struct tracer *tracer = thread->tracer;
    struct pen *pen = &thread->pen;
    const struct node *position = tracer->is_recording ? traced_position(thread) : NULL;
    uint32_t limit = pen->at + TRACE_FRAME_SIZE;
    pen->limit = limit < eager_limit(pen->stream) ? limit : eager_limit(pen->stream);
    unsigned char *at = put_uint(put_op(pen, OP_FRAME, pen->last), pen->last);
    record_done(thread, put_uint(at, position ? position->number + 1 : 0));
    tracer->last_request = tracer->text_count = 0;
    memset(tracer->texts, 0, sizeof tracer->texts);
    if (thread->counter_count > 0)
        put_counters(thread, pen->last, tracer->counters, (int64_t[MOST_MEASURED_COUNTERS]){0});
}

static struct stream *take_block(const struct thread *thread, size_t size, uint32_t sequence)
{
    pthread_mutex_lock(&lock);
    struct stream *stream = spare_count > 0 && size > FIRST_BLOCK ? spares[--spare_count] : NULL;
    pthread_mutex_unlock(&lock);
    if (!stream)
        stream = stream_open(CHUNK_TRACE, thread->number, size);
    if (stream) {
        stream->number = thread->number;
        stream->sequence = sequence;
        stream->first_tick = thread->pen.last;
    }
    return stream;
}

static bool move_to_larger_block(struct thread *thread)
{
    struct stream *small = thread->pen.stream;
    struct stream *large = small->capacity == FIRST_BLOCK
                               ? take_block(thread, trace_plan()->block_size, small->sequence)
                               : NULL;
    if (!large)
        return false;
    large->first_tick = small->first_tick;
    stream_commit(large, mempcpy(large->bytes, small->bytes, thread->pen.at));
    thread->tracer->undo_count = 0;
    small->tentative = small->used = 0;
    thread->pen.stream = large;
    return true;
}

static void flush(struct thread *thread)
{
    struct pen *pen = &thread->pen;
    uint64_t started = timebase_wall_now();
    size_t size = pen->at;
    record_done(thread, pen->stream->bytes + pen->at);
    if (database()->process.ranks == 1)
        run_settle();
    bool is_sent = stream_flush(pen->stream);
    pen->at = 0;
    begin_frame(thread);
    if (thread->tracer->is_recording)
        record_done(thread,
                    put_uint(put_op(pen, OP_FLUSH, started), timebase_wall_now() - started));
    trace_note_block(size, is_sent);
}

static void make_space(struct thread *thread)
{
    struct pen *pen = &thread->pen;
    struct retreat retreat = retreat_begin();
    if (!pen->stream &&
        (pen->stream = take_block(thread, FIRST_BLOCK, thread->tracer->next_sequence)))
        begin_frame(thread);
    else if (pen->stream && move_to_larger_block(thread))
        pen->limit = TRACE_FRAME_SIZE;
    else if (pen->stream)
        flush(thread);
    retreat_end(&retreat);
}

bool page_make_room(struct thread *thread, bool may_flush)
{
    struct pen *pen = &thread->pen;
    if (LIKELY(pen->at < pen->limit))
        return true;
    if (pen->stream && pen->at < eager_limit(pen->stream))
        begin_frame(thread);
    else if (!pen->stream || may_flush || pen->at >= pen->stream->capacity - LARGEST_RECORDS)
        make_space(thread);
    return pen->stream != NULL;
}

void page_turn(struct thread *thread)
{
    if (thread->pen.at < eager_limit(thread->pen.stream))
        begin_frame(thread);
}

void page_hand_back(struct thread *thread)
{
    struct stream *stream = thread->pen.stream;
    if (!stream)
        return;
    size_t size = stream->used;
    trace_note_block(size, stream->capacity == FIRST_BLOCK || stream_flush(stream));
    if (stream->capacity == FIRST_BLOCK)
        return;
    thread->tracer->next_sequence = stream->sequence;
    thread->pen = (struct pen){.last = thread->pen.last};
    pthread_mutex_lock(&lock);
    if (spare_count < MOST_SPARE_BLOCKS)
        spares[spare_count++] = stream;
    pthread_mutex_unlock(&lock);
}
