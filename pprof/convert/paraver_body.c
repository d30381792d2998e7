#include "pprof/convert/paraver_body.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/convert/digits.h"
#include "pprof/convert/pending.h"
#include "pprof/convert/sorter.h"

/* In their order within one moment. */
enum record_kind {
    RECORD_OF_STATE = 1,
    RECORD_OF_EVENTS,
    RECORD_OF_MESSAGE,
};

/* Times count from the start of the window. */
struct message_end {
    uint32_t rank, thread;
    trace_time logical, physical;
    int64_t bytes, tag;
};

struct level {
    enum paraver_state state;
    trace_time entered;
};

struct body {
    struct legend *legend;
    const struct census *census;
    struct sorter lines, ends;
    struct buffer line;
    struct pending posts; /* of the rank */

    const struct trace_thread *thread;
    LIST(struct level) stack;
    enum paraver_state state;
    trace_time state_start;
    LIST(int64_t) readings; /* the latest of each counter */
};

static void append_thread(struct buffer *line, uint32_t rank, uint32_t thread)
{
    buffer_append_text(line, ":0:1");
    append_number(line, ':', (int64_t)rank + 1);
    append_number(line, ':', (int64_t)thread + 1);
}

static void begin_line(struct body *body, enum record_kind kind, uint32_t rank, uint32_t thread,
                       trace_time time)
{
    buffer_clear(&body->line);
    buffer_append(&body->line, &(char){(char)('0' + kind)}, 1);
    append_thread(&body->line, rank, thread);
    append_number(&body->line, ':', time);
}

static void end_line(struct body *body, trace_time time)
{
    buffer_append_text(&body->line, "\n");
    if (body->line.failed)
        out_of_memory();
    sorter_add(&body->lines, (struct sort_key){(uint64_t)time, (uint64_t)body->line.bytes[0]},
               body->line.bytes, body->line.size);
}

static void append_pair(struct body *body, int64_t type, int64_t value)
{
    append_number(&body->line, ':', type);
    append_number(&body->line, ':', value);
}

static void end_state(struct body *body, trace_time time)
{
    if (time <= body->state_start)
        return;
    begin_line(body, RECORD_OF_STATE, body->thread->rank, body->thread->number, body->state_start);
    append_pair(body, time, body->state);
    end_line(body, body->state_start);
    body->state_start = time;
}

static void append_field(struct body *body, const struct event *event, enum field field)
{
    append_pair(body, TYPE_FIRST_FIELD + field, (int64_t)((uint64_t)field_get(event, field) + 1));
}

static void put_call(struct body *body, const struct event *event)
{
    struct timer_code code = {TYPE_APPLICATION, 1, STATE_RUNNING};
    if (event->node)
        code = legend_timer(body->legend, body->thread->nodes[event->node].name);
    size_t depth = body->stack.count;
    if (event->kind == EVENT_ENTER) {
        bool inherits = depth && code.state == STATE_RUNNING;
        struct level level = {inherits ? body->stack.items[depth - 1].state : code.state,
                              event->time};
        LIST_APPEND(body->stack, level);
    } else if (depth) {
        body->stack.count--;
    }
    depth = body->stack.count;
    enum paraver_state outside = event->flags & EVENT_AT_EDGE ? STATE_UNTRACED : STATE_IDLE;
    enum paraver_state state = depth ? body->stack.items[depth - 1].state : outside;
    if (state != body->state)
        end_state(body, event->time);
    body->state = state;
    begin_line(body, RECORD_OF_EVENTS, body->thread->rank, body->thread->number, event->time);
    append_pair(body, code.type, event->kind == EVENT_ENTER ? code.value : 0);
    if (event->flags || event->node == 0)
        append_field(body, event, FIELD_FLAGS);
    end_line(body, event->time);
}

static void note_message_end(struct body *body, const struct event *event)
{
    struct message_end end = {
        body->thread->rank, body->thread->number,          event->time,
        event->time,        (int64_t)event->message.bytes, event->message.tag};
    bool receives = event->kind == EVENT_RECEIVE;
    struct beginning post =
        receives ? pending_take(&body->posts, event->request) : (struct beginning){0};
    if (post.is_open)
        end.logical = post.event.time;
    else if (receives && body->stack.count > 1)
        end.logical = body->stack.items[body->stack.count - 1].entered;
    uint64_t message = census_pair(body->census, body->thread->rank, event).message;
    if (message)
        sorter_add(&body->ends, (struct sort_key){message, receives}, &end, sizeof end);
}

static void append_counter(struct body *body, const struct event *event, const char *name)
{
    uint32_t number = map_index(&body->legend->counters, name, strlen(name));
    int64_t *reading = &LIST_RESERVE(body->readings, (size_t)number + 1)[number];
    uint64_t change = (uint64_t)event->counter.value;
    if (event->kind == EVENT_COUNTER) {
        change -= (uint64_t)*reading;
        *reading = event->counter.value;
    }
    append_pair(body, TYPE_FIRST_EXPORTED_COUNTER + (int64_t)number, (int64_t)change);
}

/* What Extrae would have written, which Paraver's stock views look for. */
static void append_usual_form(struct body *body, const struct event *event, const char *text)
{
    if (event->kind == EVENT_COLLECTIVE && event->variety != SHAPE_NEW_COMMUNICATOR) {
        append_pair(body, TYPE_COLLECTIVE_SENT, (int64_t)event->collective.sent);
        append_pair(body, TYPE_COLLECTIVE_RECEIVED, (int64_t)event->collective.received);
        append_pair(body, TYPE_COLLECTIVE_COMMUNICATOR, field_get(event, FIELD_COMMUNICATOR) + 1);
        if (event->collective.peer == (int64_t)body->thread->rank)
            append_pair(body, TYPE_COLLECTIVE_IS_ROOT, 1);
    } else if (event->kind == EVENT_FILE && event->variety != FILE_OTHER) {
        append_pair(body, TYPE_FILE_BYTES, (int64_t)event->file.bytes);
    } else if (event->kind == EVENT_ONE_SIDED) {
        append_pair(body, TYPE_ONE_SIDED_BYTES,
                    (int64_t)(event->one_sided.sent + event->one_sided.received));
        append_pair(body, TYPE_ONE_SIDED_TARGET, event->one_sided.peer);
    } else if (event->kind == EVENT_VALUE && fabs(event->value.value) < 0x1p63) {
        append_pair(
            body, TYPE_FIRST_VALUE + (int64_t)map_index(&body->legend->values, text, strlen(text)),
            llround(event->value.value));
    } else if (event_is_counter(event)) {
        append_counter(body, event, text);
    } else if (event->kind == EVENT_FLUSH) {
        append_pair(body, TYPE_FLUSH, 1);
    }
}

static void put_operation(struct body *body, const struct event *event)
{
    const struct excerpt *excerpt = body->legend->excerpt;
    const char *text = excerpt_text(excerpt, event);
    begin_line(body, RECORD_OF_EVENTS, body->thread->rank, body->thread->number, event->time);
    append_usual_form(body, event, text);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (fields_of(event) >> field & 1 &&
            (field_get(event, field) || field == FIELD_COMMUNICATOR))
            append_field(body, event, field);
    if (text)
        append_pair(body, TYPE_TEXT, map_index(&body->legend->texts, text, strlen(text)) + 1LL);
    end_line(body, event->time);
    if (event->kind == EVENT_FLUSH) {
        trace_time end = event->time + event->flush_duration, last = excerpt->to - excerpt->from;
        end = end < last ? end : last;
        begin_line(body, RECORD_OF_EVENTS, body->thread->rank, body->thread->number, end);
        append_pair(body, TYPE_FLUSH, 0);
        end_line(body, end);
    }
}

static void put_event(void *state, const struct event *original)
{
    struct body *body = state;
    struct event event = *original;
    event.time -= body->legend->excerpt->from;
    if (event.kind == EVENT_ENTER || event.kind == EVENT_LEAVE)
        put_call(body, &event);
    else
        put_operation(body, &event);
    if (event.kind == EVENT_SEND || event.kind == EVENT_RECEIVE)
        note_message_end(body, &event);
    else if (event.kind == EVENT_POST)
        pending_put(&body->posts, event.request, &event, 0);
    else if (event.kind == EVENT_COMPLETE)
        pending_take(&body->posts, event.request);
}

static void put_thread(struct body *body, size_t place)
{
    struct excerpt *excerpt = body->legend->excerpt;
    const struct trace_thread *thread = excerpt_thread(excerpt, place);
    if (body->thread && body->thread->rank != thread->rank)
        pending_clear(&body->posts);
    body->thread = thread;
    body->state = STATE_NOT_CREATED;
    body->state_start = 0;
    memset(LIST_RESERVE(body->readings, 1), 0, body->readings.capacity * sizeof(int64_t));
    excerpt_play(excerpt, place, false, put_event, body);
    end_state(body, excerpt->to - excerpt->from);
}

static void put_messages(struct body *body)
{
    struct sort_key key;
    struct cursor record;
    struct message_end send = {0}, receive;
    for (sorter_rewind(&body->ends); sorter_next(&body->ends, &key, &record);) {
        memcpy(key.minor ? &receive : &send, record.at, sizeof send);
        if (!key.minor)
            continue;
        begin_line(body, RECORD_OF_MESSAGE, send.rank, send.thread, send.logical);
        append_number(&body->line, ':', send.physical);
        append_thread(&body->line, receive.rank, receive.thread);
        append_pair(body, receive.logical, receive.physical);
        append_pair(body, send.bytes, send.tag);
        end_line(body, send.logical);
    }
}

int paraver_write_body(struct legend *legend, const struct census *census,
                       struct output_file *output)
{
    struct body body = {.legend = legend, .census = census};
    for (size_t i = 0; i < legend->excerpt->threads.count && !body.lines.error; i++)
        put_thread(&body, i);
    put_messages(&body);
    int error = sorter_clear(&body.ends);
    struct sort_key key;
    struct cursor line;
    for (sorter_rewind(&body.lines); !output->error && sorter_next(&body.lines, &key, &line);) {
        buffer_append(&output->text, line.at, cursor_left(&line));
        output_file_drain(output);
    }
    int later_error = sorter_clear(&body.lines);
    buffer_free(&body.line);
    pending_clear(&body.posts);
    free(body.stack.items);
    free(body.readings.items);
    return error ? error : later_error;
}
