/* The JSON form of trace events, which Perfetto opens. */
#include <math.h>
#include <stdlib.h>

#include "pprof/convert/census.h"
#include "pprof/convert/digits.h"
#include "pprof/convert/exports.h"
#include "pprof/export/output_file.h"
#include "pprof/render/unicode.h"

struct perfetto {
    struct excerpt *excerpt;
    struct census census;
    struct output_file output;
    struct pool pool;
    LIST(const char *) names; /* the members for each name of the catalog, once it has come up */
    struct map totals;        /* of the thread's software counters */
    const struct trace_thread *thread;
    int64_t process_id, thread_id;
    bool has_records;
};

static void append_microseconds(struct buffer *out, trace_time time)
{
    append_number(out, ':', time / 1000);
    int rest = (int)(time % 1000);
    const char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                             (char)('0' + rest % 10)};
    buffer_append(out, fraction, sizeof fraction);
}

/* The caller adds members and the closing brace. */
static struct buffer *begin_record(struct perfetto *perfetto, char phase, trace_time time)
{
    struct buffer *out = &perfetto->output.text;
    output_file_drain(&perfetto->output);
    buffer_append_text(out, perfetto->has_records ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
    perfetto->has_records = true;
    buffer_append(out, &phase, 1);
    buffer_append_text(out, "\",\"pid\"");
    append_number(out, ':', perfetto->process_id);
    buffer_append_text(out, ",\"tid\"");
    append_number(out, ':', perfetto->thread_id);
    buffer_append_text(out, ",\"ts\"");
    append_microseconds(out, time);
    return out;
}

static void append_key(struct buffer *out, char before, const char *key)
{
    buffer_append(out, (char[]){before, '"'}, 2);
    buffer_append_text(out, key);
    buffer_append_text(out, "\"");
}

static void append_text_member(struct buffer *out, char before, const char *key, const char *text)
{
    append_key(out, before, key);
    buffer_append_text(out, ":\"");
    for (const char *start = text; *text; start = text) {
        uint32_t character = unicode_next(&text);
        if (character == NOT_A_CHARACTER || character < ' ' || character == '"' ||
            character == '\\')
            buffer_printf(out, "\\u%04x", character == NOT_A_CHARACTER ? 0xfffd : character);
        else
            buffer_append(out, start, (size_t)(text - start));
    }
    buffer_append_text(out, "\"");
}

static void put_call(struct perfetto *perfetto, const struct event *event)
{
    uint32_t number = perfetto->thread->nodes[event->node].name;
    const char **members = &LIST_RESERVE(perfetto->names, (size_t)number + 1)[number];
    if (!*members) {
        const struct name *name = study_name(perfetto->excerpt->study, number);
        struct buffer text = {0};
        append_text_member(&text, ',', "name", name->text);
        append_text_member(&text, ',', "cat", name->group);
        buffer_append_text(&text, "}");
        *members = pool_take_text(&perfetto->pool, &text);
    }
    buffer_append_text(begin_record(perfetto, event->kind == EVENT_ENTER ? 'B' : 'E', event->time),
                       *members);
}

static const char *variety_of(const struct event *event)
{
    static const char *const shapes[] = {"barrier", "one to all", "all to one",      "all to all",
                                         "scan",    "neighbours", "new communicator"};
    static const char *const actions[] = {"other", "read", "write"};
    static const char *const steps[] = {"forks", "begins", "ends", "joins", "has waited"};
    if (event->kind == EVENT_COLLECTIVE)
        return shapes[event->variety % COUNT_OF(shapes)];
    return event->kind == EVENT_FILE ? actions[event->variety % COUNT_OF(actions)]
                                     : steps[event->variety % COUNT_OF(steps)];
}

static void append_field(const struct perfetto *perfetto, struct buffer *out,
                         const struct event *event, enum field field)
{
    int64_t value = field_get(event, field);
    if (field == FIELD_VARIETY) {
        append_text_member(out, ',', event->kind == EVENT_COLLECTIVE ? "shape" : "action",
                           variety_of(event));
    } else if (field == FIELD_COMMUNICATOR && value >= 0 &&
               *perfetto->excerpt->trace.communicators.items[value].name) {
        append_text_member(out, ',', field_names[field],
                           perfetto->excerpt->trace.communicators.items[value].name);
    } else if (field == FIELD_REQUEST ? value != 0 : value != -1) {
        bool is_root = field == FIELD_PEER && event->kind == EVENT_COLLECTIVE;
        append_key(out, ',',
                   is_root                 ? "root"
                   : field == FIELD_AMOUNT ? "identity"
                                           : field_names[field]);
        append_number(out, ':', value);
    }
}

static void put_instant(struct perfetto *perfetto, const struct event *event)
{
    struct buffer *out = begin_record(perfetto, 'i', event->time);
    const char *kind = kind_names[event->kind], *text = excerpt_text(perfetto->excerpt, event);
    append_text_member(out, ',', "name", text && event->kind != EVENT_FILE ? text : kind);
    append_text_member(out, ',', "cat", kind);
    buffer_append_text(out, ",\"s\":\"t\",\"args\":{\"rank\"");
    append_number(out, ':', perfetto->thread->rank);
    for (enum field field = FIELD_VARIETY; field < FIELD_COUNT && event->kind != EVENT_VALUE;
         field++)
        if (fields_of(event) >> field & 1)
            append_field(perfetto, out, event, field);
    if (event->kind == EVENT_FILE)
        append_text_member(out, ',', "file", text);
    if (event->kind == EVENT_VALUE)
        buffer_printf(out, ",\"value\":\"%g\"", event->value.value);
    buffer_append_text(out, event->flags & EVENT_CANCELLED ? ",\"cancelled\":true}}" : "}}");
}

/* An arrow's ends attach to the slices that are open at that point of the file. */
static void put_arrow(struct perfetto *perfetto, const struct event *event)
{
    uint64_t message = census_pair(&perfetto->census, perfetto->thread->rank, event).message;
    if (!message)
        return;
    bool sends = event->kind == EVENT_SEND;
    struct buffer *out = begin_record(perfetto, sends ? 's' : 'f', event->time);
    buffer_append_text(out, ",\"name\":\"message\",\"cat\":\"message\",\"id\"");
    append_number(out, ':', (int64_t)message);
    buffer_append_text(out, sends ? "}" : ",\"bp\":\"e\"}");
}

/* Tracks of counters belong to the process, and are told apart by name and id. */
static void put_level(struct perfetto *perfetto, const struct event *event, double level)
{
    struct buffer *out = begin_record(perfetto, 'C', event->time);
    append_text_member(out, ',', "name", excerpt_text(perfetto->excerpt, event));
    if (perfetto->thread->number)
        buffer_printf(out, ",\"id\":\"thread %u\"", perfetto->thread->number);
    buffer_printf(out, ",\"args\":{\"value\":%.17g}}", level);
}

/* It may outlast the call in which it began, so it has a track of its own. */
static void put_flush(struct perfetto *perfetto, const struct event *event)
{
    for (int ends = 0; ends < 2; ends++) {
        struct buffer *out =
            begin_record(perfetto, ends ? 'e' : 'b', event->time + ends * event->flush_duration);
        buffer_append_text(out, ",\"name\":\"trace flush\",\"cat\":\"flush\",\"id\"");
        append_number(out, ':', perfetto->thread_id);
        buffer_append_text(out, "}");
    }
}

static void put_event(void *state, const struct event *event)
{
    struct perfetto *perfetto = state;
    if (event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE) {
        put_call(perfetto, event);
    } else if (event->kind == EVENT_VALUE && isfinite(event->value.value)) {
        put_level(perfetto, event, event->value.value);
    } else if (event->kind == EVENT_COUNTER) {
        put_level(perfetto, event, (double)event->counter.value);
    } else if (event->kind == EVENT_COUNT) {
        double *total = map_get(&perfetto->totals, &event->counter.counter, sizeof(uint32_t));
        put_level(perfetto, event, *total += (double)event->counter.value);
    } else if (event->kind == EVENT_FLUSH) {
        put_flush(perfetto, event);
    } else {
        if (event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE)
            put_arrow(perfetto, event);
        put_instant(perfetto, event);
    }
}

static void put_title(struct perfetto *perfetto, const char *owner, const char *title,
                      uint32_t place)
{
    struct buffer *out = begin_record(perfetto, 'M', 0);
    buffer_printf(out, ",\"name\":\"%s_name\",\"args\":", owner);
    append_text_member(out, '{', "name", title);
    buffer_append_text(out, "}}");
    buffer_printf(begin_record(perfetto, 'M', 0),
                  ",\"name\":\"%s_sort_index\",\"args\":{\"sort_index\":%u}}", owner, place);
}

/* As in Linux, 0 is nobody's number, and no two threads share one. */
static void put_thread(struct perfetto *perfetto, size_t place)
{
    struct excerpt *excerpt = perfetto->excerpt;
    const struct trace_thread *thread = perfetto->thread = excerpt_thread(excerpt, place);
    bool is_first = perfetto->process_id != thread->rank + 1;
    perfetto->process_id = thread->rank + 1;
    perfetto->thread_id =
        thread->number ? (int64_t)(excerpt->study->run.size + 1 + place) : perfetto->process_id;
    if (is_first)
        put_title(perfetto, "process",
                  pool_printf(&perfetto->pool, "rank %u on %s", thread->rank,
                              excerpt_host(excerpt, thread->rank)),
                  thread->rank);
    put_title(perfetto, "thread",
              *thread->name ? thread->name
                            : pool_printf(&perfetto->pool, "thread %u", thread->number),
              thread->number);
    excerpt_play(excerpt, place, false, put_event, perfetto);
    map_clear(&perfetto->totals);
}

bool export_perfetto(struct excerpt *excerpt)
{
    struct perfetto perfetto = {.excerpt = excerpt, .totals.value_size = sizeof(double)};
    if (!output_file_open(&perfetto.output, excerpt->study))
        return false;
    perfetto.census = census_take(excerpt);
    buffer_append_text(&perfetto.output.text, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    for (size_t i = 0; i < excerpt->threads.count && !perfetto.output.error; i++)
        put_thread(&perfetto, i);
    buffer_append_text(&perfetto.output.text, "\n]}\n");
    census_free(&perfetto.census);
    free(perfetto.names.items);
    pool_free(&perfetto.pool);
    return output_file_close(&perfetto.output);
}
