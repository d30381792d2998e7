#include "pprof/analysis/event_fields.h"

#include "pprof/analysis/traced.h"

static struct cell communicator_cell(const struct trace *trace, uint32_t number, struct pool *pool)
{
    if (number == NO_INDEX)
        return EMPTY_CELL;
    return text_cell(communicator_label(&trace->communicators.items[number], pool));
}

static struct event_fields message_fields(const struct trace *trace, const struct event *event,
                                          struct pool *pool)
{
    struct event_fields fields = {.peer = integer_cell(event->message.peer),
                                  .tag = integer_cell(event->message.tag),
                                  .communicator =
                                      communicator_cell(trace, event->message.communicator, pool),
                                  .ordinal = count_cell(event->message.ordinal)};
    *(event->kind == EVENT_SEND ? &fields.sent : &fields.received) =
        count_cell(event->message.bytes);
    return fields;
}

static struct event_fields collective_fields(const struct trace *trace, const struct event *event,
                                             struct pool *pool)
{
    static const char *const shapes[] = {"barrier", "one to all", "all to one",      "all to all",
                                         "scan",    "neighbours", "new communicator"};
    bool is_collective = event->kind == EVENT_COLLECTIVE;
    return (struct event_fields){
        .detail = is_collective ? shapes[event->variety] : NULL,
        .peer = event->collective.peer < 0 ? EMPTY_CELL : integer_cell(event->collective.peer),
        .communicator = communicator_cell(trace, event->collective.communicator, pool),
        .sent = count_cell(event->collective.sent),
        .received = count_cell(event->collective.received),
        .ordinal = is_collective ? count_cell(event->collective.ordinal) : EMPTY_CELL};
}

struct event_fields event_fields_of(const struct trace *trace, const struct event *event,
                                    struct pool *pool)
{
    static const char *const actions[] = {"forks", "begins", "ends", "joins", "has waited for"};
    switch ((enum event_kind)event->kind) {
    case EVENT_SEND:
    case EVENT_RECEIVE:
        return message_fields(trace, event, pool);
    case EVENT_COLLECTIVE:
    case EVENT_ONE_SIDED:
        return collective_fields(trace, event, pool);
    case EVENT_FILE:
        return (struct event_fields){
            .detail = event->file.name,
            .sent = event->variety == FILE_WRITE ? count_cell(event->file.bytes) : EMPTY_CELL,
            .received = event->variety == FILE_READ ? count_cell(event->file.bytes) : EMPTY_CELL,
            .value = event->file.offset < 0 ? EMPTY_CELL : integer_cell(event->file.offset)};
    case EVENT_VALUE:
        return (struct event_fields){.detail = event->value.name,
                                     .value = real_cell(event->value.value)};
    case EVENT_COUNTER:
    case EVENT_COUNT:
        return (struct event_fields){
            .detail = map_key(&trace->run->catalog.counters, event->counter.counter),
            .value = integer_cell(event->counter.value)};
    case EVENT_THREAD:
        return (struct event_fields){.detail = actions[event->variety],
                                     .value = count_cell(event->thread_identity)};
    case EVENT_FLUSH:
        return (struct event_fields){.value = real_cell(seconds_of(event->flush_duration))};
    case EVENT_MARK:
        return (struct event_fields){.detail = event->mark.name};
    default:
        return (struct event_fields){.detail = event->flags & EVENT_AT_EDGE     ? "at an edge"
                                               : event->flags & EVENT_NO_CALL   ? "no call"
                                               : event->flags & EVENT_CANCELLED ? "cancelled"
                                                                                : NULL};
    }
}
