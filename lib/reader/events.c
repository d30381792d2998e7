/* One thread's trace, an event at a time. */
#include <math.h>
#include <stdlib.h>

#include "lib/reader/run.h"
#include "pprof/analysis/event_fields.h"
#include "pprof/analysis/traced.h"

/* All that the program can ask of an event, so that it need not pass the guard for each. */
struct row {
    enum profread_event_kind kind;
    double time_s;
    const char *name;
    uint64_t request;
    struct event_fields fields;
};

struct profread_events {
    profread_run *run;
    const struct trace_thread *thread;
    struct trace_reader *reader; /* NULL at the end */
    LIST(struct row) rows;
    size_t rows_given;
    struct pool pool; /* for the rows */
};

static const enum profread_event_kind kinds[] = {
    [EVENT_ENTER] = PROFREAD_ENTER,       [EVENT_LEAVE] = PROFREAD_LEAVE,
    [EVENT_CALL] = PROFREAD_CALL,         [EVENT_SEND] = PROFREAD_SEND,
    [EVENT_POST] = PROFREAD_POST,         [EVENT_RECEIVE] = PROFREAD_RECEIVE,
    [EVENT_COMPLETE] = PROFREAD_COMPLETE, [EVENT_COLLECTIVE] = PROFREAD_COLLECTIVE,
    [EVENT_FILE] = PROFREAD_FILE,         [EVENT_ONE_SIDED] = PROFREAD_ONE_SIDED,
    [EVENT_VALUE] = PROFREAD_VALUE,       [EVENT_COUNTER] = PROFREAD_COUNTER,
    [EVENT_COUNT] = PROFREAD_COUNT,       [EVENT_THREAD] = PROFREAD_THREAD,
    [EVENT_FLUSH] = PROFREAD_FLUSH,       [EVENT_MARK] = PROFREAD_MARK,
};

struct request {
    profread_run *run;
    int rank, thread;
    double from_s, to_s;
};

static bool open_trace(profread_run *run)
{
    if (!run->has_trace &&
        !(run->has_trace = trace_open(&run->trace, &run->study.run, &run->messages)))
        trace_close(&run->trace);
    return run->has_trace;
}

/* The first thread that is not before the one asked for. */
static size_t find_thread(const struct trace *trace, uint32_t rank, uint32_t number)
{
    size_t low = 0, high = trace->threads.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct trace_thread *thread = &trace->threads.items[middle];
        if (thread->rank != rank ? thread->rank < rank : thread->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void *open_events(void *argument)
{
    const struct request *request = argument;
    profread_run *run = request->run;
    const struct trace *trace = &run->trace;
    if (!reader_has_rank(run, request->rank))
        return NULL;
    struct trace_query window = {.from = {request->from_s, request->from_s > 0},
                                 .to = {request->to_s, isfinite(request->to_s)}};
    struct period_of_trace period;
    if (!open_trace(run) || !period_of_query(&window, trace->end, &period, &run->messages))
        return reader_fail(run);

    uint32_t rank = (uint32_t)request->rank, number = (uint32_t)request->thread;
    size_t index = find_thread(trace, rank, number);
    if (index == trace->threads.count || trace->threads.items[index].rank != rank ||
        trace->threads.items[index].number != number)
        return refuse("the trace in %s has no thread %d of rank %d", run->path, request->thread,
                      request->rank);
    profread_events *events = allocate(1, sizeof *events);
    events->run = run;
    events->thread = &trace->threads.items[index];
    events->reader = trace_reader_open(trace, index, period.from,
                                       period.to < trace->end ? period.to : trace->end);
    run->users++;
    return events;
}

profread_events *profread_events_open(profread_run *run, int rank, int thread, double from_s,
                                      double to_s)
{
    if (!run)
        return refuse_null();
    if (!(from_s >= 0 && from_s < to_s))
        return refuse("events need times with 0 <= from_s < to_s; 0 and INFINITY give all");
    return guarded(open_events, &(struct request){run, rank, thread, from_s, to_s});
}

static void *close_events(void *argument)
{
    profread_events *events = argument;
    if (events->reader)
        trace_reader_close(events->reader);
    reader_release(events->run);
    free(events->rows.items);
    pool_free(&events->pool);
    free(events);
    return NULL;
}

void profread_events_close(profread_events *events)
{
    if (events)
        guarded(close_events, events);
}

static void *read_rows(void *argument)
{
    profread_events *events = argument;
    const profread_run *run = events->run;
    const struct event *event;
    pool_free(&events->pool);
    size_t count = trace_reader_next(events->reader, &event);
    struct row *rows = LIST_RESERVE(events->rows, count);
    for (size_t i = 0; i < count; i++, event++)
        rows[i] = (struct row){
            .kind = kinds[event->kind],
            .time_s = seconds_of(event->time),
            .name = study_name(&run->study, events->thread->nodes[event->node].name)->text,
            .request = event->request,
            .fields = event_fields_of(&run->trace, event, &events->pool)};
    events->rows.count = count;
    if (count == 0) {
        trace_reader_close(events->reader);
        events->reader = NULL;
    }
    return events;
}

static const struct row *current(const profread_events *events)
{
    static const struct row none = {.time_s = NAN};
    return events && events->rows_given ? &events->rows.items[events->rows_given - 1] : &none;
}

int profread_events_next(profread_events *events)
{
    if (!events)
        return -1;
    if (events->rows_given == events->rows.count) {
        events->rows_given = events->rows.count = 0;
        if (events->reader && !guarded(read_rows, events))
            return -1;
        if (events->rows.count == 0)
            return 0;
    }
    events->rows_given++;
    return (int)current(events)->kind;
}

double profread_event_time_s(const profread_events *events)
{
    return current(events)->time_s;
}

const char *profread_event_name(const profread_events *events)
{
    return current(events)->name;
}

const char *profread_event_detail(const profread_events *events)
{
    return current(events)->fields.detail;
}

static int integer_or_none(const struct cell *cell)
{
    return cell->kind == CELL_EMPTY ? -1 : (int)cell->integer;
}

int profread_event_peer(const profread_events *events)
{
    return integer_or_none(&current(events)->fields.peer);
}

int profread_event_tag(const profread_events *events)
{
    return integer_or_none(&current(events)->fields.tag);
}

const char *profread_event_communicator(const profread_events *events)
{
    const struct cell *cell = &current(events)->fields.communicator;
    return cell->kind == CELL_TEXT ? cell->text : NULL;
}

static uint64_t count_or_zero(const struct cell *cell)
{
    return cell->kind == CELL_EMPTY ? 0 : cell->count;
}

uint64_t profread_event_bytes_sent(const profread_events *events)
{
    return count_or_zero(&current(events)->fields.sent);
}

uint64_t profread_event_bytes_received(const profread_events *events)
{
    return count_or_zero(&current(events)->fields.received);
}

uint64_t profread_event_request(const profread_events *events)
{
    return current(events)->request;
}

double profread_event_value(const profread_events *events)
{
    const struct cell *cell = &current(events)->fields.value;
    return cell->kind == CELL_EMPTY ? NAN : cell_number(cell);
}
