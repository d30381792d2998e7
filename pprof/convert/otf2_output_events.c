/* Our events as OTF2's records. Attributes hold the fields that a record has no place for. */
#include "pprof/convert/otf2_names.h"

#ifdef CAN_USE_OTF2

#include "pprof/convert/otf2_output.h"
#include "pprof/convert/routines.h"

#define THE_WINDOW 0
#define THE_PARAMETER 0

struct location {
    struct otf2_output *output;
    const struct trace_thread *thread;
    OTF2_EvtWriter *writer;
    const struct event *event;
    OTF2_TimeStamp time, previous_time;
};

#define WRITE_AT(time, record, ...)                                                                \
    otf2_check(location->output,                                                                   \
               OTF2_EvtWriter_##record(location->writer, location->output->attributes, time,       \
                                       ##__VA_ARGS__))
#define WRITE(record, ...) WRITE_AT(location->time, record, __VA_ARGS__)

/* For the next record. Those that are 0 go without saying, unless they are `always` wanted. */
static void attach(struct location *location, unsigned fields, unsigned always)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!((fields | always) >> field & 1))
            continue;
        int64_t value = field_get(location->event, field);
        if (value || always >> field & 1)
            otf2_check(location->output,
                       OTF2_AttributeList_AddInt64(location->output->attributes, field, value));
    }
}

static void write_described(struct location *location)
{
    const char *text = excerpt_text(location->output->excerpt, location->event);
    attach(location, 0, fields_of(location->event));
    WRITE(ParameterString, THE_PARAMETER, otf2_string(location->output, text ? text : ""));
}

static const char *open_name(const struct location *location)
{
    return study_name(location->output->excerpt->study,
                      location->thread->nodes[location->event->node].name)
        ->text;
}

static void begin_request(struct location *location, uint64_t place)
{
    if (location->event->request)
        pending_put(&location->output->requests, location->event->request, location->event, place);
}

static OTF2_CommRef extra_communicator(const struct location *location,
                                       enum extra_communicator which)
{
    return (OTF2_CommRef)location->output->census.communicator_count + which;
}

static OTF2_CommRef communicator_of(const struct location *location, const struct event *event)
{
    int64_t number = field_get(event, FIELD_COMMUNICATOR);
    return number < 0 ? extra_communicator(location, COMMUNICATOR_OF_ALL) : (OTF2_CommRef)number;
}

static unsigned unknown_communicator(const struct event *event)
{
    return field_get(event, FIELD_COMMUNICATOR) < 0 ? FIELD(COMMUNICATOR) : 0;
}

static void write_call(struct location *location)
{
    const struct event *event = location->event;
    const uint32_t *name = &location->thread->nodes[event->node].name;
    OTF2_RegionRef region = map_index(&location->output->regions, name, sizeof *name);
    attach(location, FIELD(FLAGS), 0);
    if (event->kind == EVENT_ENTER)
        WRITE(Enter, region);
    else
        WRITE(Leave, region);
}

static void write_message(struct location *location)
{
    const struct event *event = location->event;
    bool sends = event->kind == EVENT_SEND, was_posted = event->flags & EVENT_WAS_POSTED;
    bool has_post = !sends && pending_take(&location->output->requests, event->request).is_open;
    if (event->message.peer < 0 ||
        census_pair(&location->output->census, location->thread->rank, event).misleads) {
        write_described(location);
        return;
    }
    uint32_t peer = (uint32_t)event->message.peer, tag = (uint32_t)event->message.tag;
    OTF2_CommRef communicator = communicator_of(location, event);
    unsigned unsaid = sends || (has_post && was_posted) ? 0 : FIELD(REQUEST) | FIELD(FLAGS);
    attach(location, FIELD(ORDINAL) | unknown_communicator(event) | unsaid, 0);
    if (sends && event->request)
        WRITE(MpiIsend, peer, communicator, tag, event->message.bytes, event->request);
    else if (sends)
        WRITE(MpiSend, peer, communicator, tag, event->message.bytes);
    else if (!unsaid)
        WRITE(MpiIrecv, peer, communicator, tag, event->message.bytes, event->request);
    else
        WRITE(MpiRecv, peer, communicator, tag, event->message.bytes);
    if (sends)
        begin_request(location, 0);
}

static OTF2_CollectiveOp operation_of(const struct location *location)
{
    static const OTF2_CollectiveOp typical[] = {
        OTF2_COLLECTIVE_OP_BARRIER,      OTF2_COLLECTIVE_OP_BCAST, OTF2_COLLECTIVE_OP_REDUCE,
        OTF2_COLLECTIVE_OP_ALLREDUCE,    OTF2_COLLECTIVE_OP_SCAN,  OTF2_COLLECTIVE_OP_ALLTOALL,
        OTF2_COLLECTIVE_OP_CREATE_HANDLE};
    struct routine routine = routine_called(open_name(location));
    uint8_t shape = location->event->variety;
    return routine.class == ROUTINE_COLLECTIVE && routine.variety == shape
               ? routine.operation
               : typical[shape % COUNT_OF(typical)];
}

static void write_collective(struct location *location)
{
    const struct event *event = location->event;
    OTF2_CollectiveOp operation = operation_of(location);
    if (event->request) {
        attach(location, fields_of(event) & ~(FIELD(KIND) | FIELD(REQUEST)), 0);
        WRITE(NonBlockingCollectiveRequest, event->request);
        begin_request(location, operation);
        return;
    }
    WRITE_AT(location->previous_time, MpiCollectiveBegin);
    attach(location,
           FIELD(ORDINAL) | unknown_communicator(event) |
               (event->variety == SHAPE_NEIGHBOURS ? FIELD(VARIETY) : 0),
           0);
    WRITE(MpiCollectiveEnd, operation, communicator_of(location, event),
          (uint32_t)event->collective.peer, event->collective.sent, event->collective.received);
}

static void write_file(struct location *location)
{
    const struct event *event = location->event;
    struct otf2_output *output = location->output;
    bool opens = strcmp(open_name(location), "MPI_File_open") == 0;
    bool closes = strcmp(open_name(location), "MPI_File_close") == 0;
    bool is_bare = !event->request && !event->file.bytes && event->file.offset < 0;
    if (event->variety == FILE_OTHER && !((opens || closes) && is_bare)) {
        write_described(location);
        return;
    }
    OTF2_StringRef name = otf2_string(output, event->file.name);
    struct handle_key key = {map_index(&output->files, &name, sizeof name), location->thread->rank};
    OTF2_IoHandleRef handle = map_index(&output->handles, &key, sizeof key);
    if (event->variety == FILE_OTHER && opens) {
        WRITE(IoCreateHandle, handle, OTF2_IO_ACCESS_MODE_READ_WRITE, OTF2_IO_CREATION_FLAG_NONE,
              OTF2_IO_STATUS_FLAG_NONE);
    } else if (event->variety == FILE_OTHER) {
        WRITE(IoDestroyHandle, handle);
    } else {
        if (event->file.offset >= 0)
            otf2_check(output, OTF2_AttributeList_AddUint64(output->attributes, ATTRIBUTE_OF_OFFSET,
                                                            (uint64_t)event->file.offset));
        WRITE_AT(event->request ? location->time : location->previous_time, IoOperationBegin,
                 handle,
                 event->variety == FILE_READ ? OTF2_IO_OPERATION_MODE_READ
                                             : OTF2_IO_OPERATION_MODE_WRITE,
                 event->request ? OTF2_IO_OPERATION_FLAG_NON_BLOCKING : OTF2_IO_OPERATION_FLAG_NONE,
                 event->file.bytes, event->request);
        if (event->request)
            WRITE(IoOperationIssued, handle, event->request);
        else
            WRITE(IoOperationComplete, handle, event->file.bytes, 0);
        begin_request(location, handle);
    }
}

static void write_one_sided(struct location *location)
{
    const struct event *event = location->event;
    if (event->one_sided.peer < 0) {
        write_described(location);
        return;
    }
    uint32_t target = (uint32_t)event->one_sided.peer;
    uint64_t sent = event->one_sided.sent, received = event->one_sided.received;
    location->output->has_window = true;
    attach(location, FIELD(REQUEST), 0);
    if (sent && received)
        WRITE(RmaAtomic, THE_WINDOW, target, OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE, sent,
              received, event->request);
    else if (received)
        WRITE(RmaGet, THE_WINDOW, target, received, event->request);
    else
        WRITE(RmaPut, THE_WINDOW, target, sent, event->request);
    if (!event->request)
        WRITE(RmaOpCompleteBlocking, THE_WINDOW, 0);
    begin_request(location, 0);
}

static void write_completion(struct location *location)
{
    uint64_t request = location->event->request;
    struct beginning begun = pending_take(&location->output->requests, request);
    const struct event *first = &begun.event;
    bool is_cancelled = location->event->flags & EVENT_CANCELLED;
    if (!begun.is_open || (first->kind == EVENT_POST && !is_cancelled))
        write_described(location);
    else if (is_cancelled && first->kind == EVENT_FILE)
        WRITE(IoOperationCancelled, (OTF2_IoHandleRef)begun.place, request);
    else if (is_cancelled)
        WRITE(MpiRequestCancelled, request);
    else if (first->kind == EVENT_SEND)
        WRITE(MpiIsendComplete, request);
    else if (first->kind == EVENT_FILE)
        WRITE(IoOperationComplete, (OTF2_IoHandleRef)begun.place, first->file.bytes, request);
    else if (first->kind == EVENT_ONE_SIDED)
        WRITE(RmaOpCompleteNonBlocking, THE_WINDOW, request);
    else
        WRITE(NonBlockingCollectiveComplete, (OTF2_CollectiveOp)begun.place,
              communicator_of(location, first), (uint32_t)first->collective.peer,
              first->collective.sent, first->collective.received, request);
}

static void write_metric(struct location *location)
{
    const struct event *event = location->event;
    struct otf2_output *output = location->output;
    struct metric_key key = {otf2_string(output, excerpt_text(output->excerpt, event)),
                             event->kind};
    OTF2_Type type = event->kind == EVENT_VALUE ? OTF2_TYPE_DOUBLE : OTF2_TYPE_INT64;
    OTF2_MetricValue value = {.signed_int = field_get(event, FIELD_AMOUNT)};
    attach(location, FIELD(FLAGS) | FIELD(VARIETY), 0);
    WRITE(Metric, map_index(&output->metrics, &key, sizeof key), 1, &type, &value);
}

static void write_thread_step(struct location *location)
{
    const struct event *event = location->event;
    OTF2_CommRef threads = extra_communicator(location, COMMUNICATOR_OF_THREADS);
    location->output->has_thread_events = true;
    if (event->variety == THREAD_FORKS)
        WRITE(ThreadCreate, threads, event->thread_identity);
    else if (event->variety == THREAD_BEGINS)
        WRITE(ThreadBegin, threads, event->thread_identity);
    else if (event->variety == THREAD_ENDS)
        WRITE(ThreadEnd, threads, event->thread_identity);
    else if (event->variety == THREAD_JOINS)
        WRITE(ThreadWait, threads, event->thread_identity);
    else
        write_described(location);
}

static void write_post(struct location *location)
{
    WRITE(MpiIrecvRequest, location->event->request);
    begin_request(location, 0);
}

static void write_flush(struct location *location)
{
    WRITE(BufferFlush, location->time + (uint64_t)location->event->flush_duration);
}

static void write_event(void *state, const struct event *event)
{
    static void (*const writers[KIND_COUNT])(struct location *) = {
        [EVENT_ENTER] = write_call,          [EVENT_LEAVE] = write_call,
        [EVENT_CALL] = write_described,      [EVENT_SEND] = write_message,
        [EVENT_POST] = write_post,           [EVENT_RECEIVE] = write_message,
        [EVENT_COMPLETE] = write_completion, [EVENT_COLLECTIVE] = write_collective,
        [EVENT_FILE] = write_file,           [EVENT_ONE_SIDED] = write_one_sided,
        [EVENT_VALUE] = write_metric,        [EVENT_COUNTER] = write_metric,
        [EVENT_COUNT] = write_metric,        [EVENT_THREAD] = write_thread_step,
        [EVENT_FLUSH] = write_flush,         [EVENT_MARK] = write_described,
    };
    struct location *location = state;
    location->event = event;
    location->previous_time = location->time;
    location->time = (OTF2_TimeStamp)event->time;
    if (!location->output->error)
        writers[event->kind](location);
}

void otf2_write_events(struct otf2_output *output, size_t place, OTF2_EvtWriter *writer)
{
    struct location location = {
        .output = output, .thread = excerpt_thread(output->excerpt, place), .writer = writer};
    excerpt_play(output->excerpt, place, false, write_event, &location);
}

#endif
