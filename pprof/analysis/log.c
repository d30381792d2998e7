/* A trace's events, one to a row, in order of time. */
#include <stdlib.h>

#include "pprof/analysis/event_fields.h"
#include "pprof/analysis/traced.h"

#define ROWS_FOR_PEOPLE 200
#define ROWS_IN_A_BLOCK 4096

static const struct column columns[] = {
    COLUMN("time_s", NULL, UNIT_SECONDS),
    COLUMN(NULL, "Seconds", UNIT_TEXT),
    COLUMN("rank", "Rank", UNIT_NUMBER),
    COLUMN("thread", "Thread", UNIT_NUMBER, .spare = SPARE_USEFUL),
    COLUMN("event", "Event", UNIT_TEXT),
    COLUMN("name", NULL, UNIT_TEXT),
    COLUMN("detail", NULL, UNIT_TEXT),
    COLUMN("peer", "Peer", UNIT_NUMBER),
    COLUMN("tag", "Tag", UNIT_NUMBER, .spare = SPARE_USEFUL),
    COLUMN("comm", "Communicator", UNIT_TEXT, .spare = SPARE_DETAIL),
    COLUMN("bytes_sent", "Sent", UNIT_BYTES, .spare = SPARE_LAST),
    COLUMN("bytes_recv", "Received", UNIT_BYTES, .spare = SPARE_LAST),
    COLUMN("ordinal", NULL, UNIT_COUNT),
    COLUMN("request", "Request", UNIT_NUMBER, .spare = SPARE_EXTRA),
    COLUMN("value", "Value", UNIT_VALUE, .spare = SPARE_LAST),
    COLUMN(NULL, "What", UNIT_TEXT, .label = true),
};

static const char *const kind_names[] = {
    [EVENT_ENTER] = "enter",       [EVENT_LEAVE] = "leave",
    [EVENT_CALL] = "call",         [EVENT_SEND] = "send",
    [EVENT_POST] = "post",         [EVENT_RECEIVE] = "receive",
    [EVENT_COMPLETE] = "complete", [EVENT_COLLECTIVE] = "collective",
    [EVENT_FILE] = "file",         [EVENT_ONE_SIDED] = "one-sided",
    [EVENT_VALUE] = "value",       [EVENT_COUNTER] = "counter",
    [EVENT_COUNT] = "count",       [EVENT_THREAD] = "thread",
    [EVENT_FLUSH] = "flush",       [EVENT_MARK] = "mark",
};

struct feed {
    size_t thread;
    struct trace_reader *reader;
    const struct event *next, *end;
};

struct event_log {
    struct study *study;
    struct traced_part part;
    unsigned kinds;          /* a bit for each that is wanted */
    LIST(struct feed) feeds; /* a heap, earliest first */
    struct table table;
};

static bool choose_kinds(struct event_log *log)
{
    const struct words *wanted = &log->study->query->trace.kinds;
    for (size_t i = 0; i < wanted->list.count; i++) {
        size_t kind = 0;
        while (kind < COUNT_OF(kind_names) && strcmp(kind_names[kind], wanted->list.items[i]) != 0)
            kind++;
        if (kind == COUNT_OF(kind_names)) {
            const char *all = kind_names[0];
            for (kind = 1; kind < COUNT_OF(kind_names); kind++)
                all = pool_printf(&log->study->pool, "%s, %s", all, kind_names[kind]);
            return FAIL(log->study->messages, "--kind takes %s; not '%s'", all,
                        wanted->list.items[i]);
        }
        log->kinds |= 1U << kind;
    }
    log->kinds = log->kinds ? log->kinds : ~0U;
    return true;
}

static void put_event(struct event_log *log, const struct trace_thread *thread,
                      const struct event *event)
{
    struct pool *pool = &log->table.pool;
    struct event_fields fields = event_fields_of(&log->part.trace, event, pool);
    const char *name = study_name(log->study, thread->nodes[event->node].name)->text;
    const char *detail = fields.detail ? pool_printf(pool, "%s", fields.detail) : NULL;
    const char *time = NULL, *what = name;
    if (log->study->sink->for_people) {
        time = pool_printf(pool, "%.9f", seconds_of(event->time));
        what = detail ? pool_printf(pool, "%s: %s", name, detail) : name;
    }
    TABLE_PUT(&log->table, real_cell(seconds_of(event->time)), text_cell(time),
              count_cell(thread->rank), count_cell(thread->number),
              text_cell(kind_names[event->kind]), text_cell(name), text_cell(detail), fields.peer,
              fields.tag, fields.communicator, fields.sent, fields.received, fields.ordinal,
              event->request ? count_cell(event->request) : EMPTY_CELL, fields.value,
              text_cell(what));
}

/* Moves on to the next event that is wanted, from `next` on. False at the end. */
static bool advance(const struct event_log *log, struct feed *feed)
{
    for (;; feed->next++) {
        if (feed->next == feed->end) {
            size_t count = trace_reader_next(feed->reader, &feed->next);
            if (count == 0)
                return false;
            feed->end = feed->next + count;
        }
        if (log->kinds & 1U << feed->next->kind)
            return true;
    }
}

static bool precedes(const struct feed *a, const struct feed *b)
{
    return a->next->time != b->next->time ? a->next->time < b->next->time : a->thread < b->thread;
}

static void sink_down(struct event_log *log, size_t at)
{
    struct feed *feeds = log->feeds.items;
    for (size_t child; (child = 2 * at + 1) < log->feeds.count; at = child) {
        child += child + 1 < log->feeds.count && precedes(&feeds[child + 1], &feeds[child]);
        if (!precedes(&feeds[child], &feeds[at]))
            return;
        struct feed lower = feeds[at];
        feeds[at] = feeds[child];
        feeds[child] = lower;
    }
}

static void open_feeds(struct event_log *log)
{
    for (size_t i = 0; i < log->part.threads.count; i++) {
        struct feed feed = {.thread = log->part.threads.items[i]};
        feed.reader =
            trace_reader_open(&log->part.trace, feed.thread, log->part.from, log->part.to);
        if (advance(log, &feed))
            LIST_APPEND(log->feeds, feed);
        else
            trace_reader_close(feed.reader);
    }
    for (size_t i = log->feeds.count / 2; i-- > 0;)
        sink_down(log, i);
}

static void list_events(struct event_log *log)
{
    struct study *study = log->study;
    struct sink *sink = study->sink;
    size_t most = study->query->limit ? study->query->limit
                  : sink->for_people  ? ROWS_FOR_PEOPLE
                                      : SIZE_MAX;
    log->table = study_table(study, columns, COUNT_OF(columns));
    open_feeds(log);
    size_t rows = 0;
    while (log->feeds.count && rows < most && !sink_is_closed(sink)) {
        struct feed *first = log->feeds.items;
        put_event(log, &log->part.trace.threads.items[first->thread], first->next++);
        if (!advance(log, first)) {
            trace_reader_close(first->reader);
            *first = log->feeds.items[--log->feeds.count];
        }
        sink_down(log, 0);
        if (++rows % ROWS_IN_A_BLOCK == 0)
            table_flush(&log->table, NULL);
    }
    table_finish(&log->table);
    if (rows == 0)
        messages_add(study->messages, SEVERITY_NOTE, "there are no such events");
    if (log->feeds.count && rows == most && !study->query->limit)
        messages_add(study->messages, SEVERITY_NOTE,
                     "these are the first %zu events; choose others with --from, --kind and ranks, "
                     "or more with -n",
                     rows);
    for (size_t i = 0; i < log->feeds.count; i++)
        trace_reader_close(log->feeds.items[i].reader);
}

bool report_log(struct study *study)
{
    struct event_log log = {.study = study};
    bool opened = choose_kinds(&log) && traced_part_open(&log.part, study);
    if (opened)
        list_events(&log);
    traced_part_close(&log.part);
    free(log.feeds.items);
    return opened;
}
