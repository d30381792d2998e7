#include "pprof/convert/otf2_names.h"

#ifdef CAN_USE_OTF2

#include <stdio.h>
#include <string.h>

#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "pprof/convert/otf2_events.h"

/* libotf2 fixes the parameters of its callbacks, and most are of no use here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

#define RECORD                                                                                     \
    OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position, void *state,                \
        OTF2_AttributeList *attributes
#define PASS_ON location, time, position, state, attributes

struct record {
    struct translation *translation;
    OTF2_TimeStamp time;
    OTF2_AttributeList *attributes;
};
#define THIS_RECORD ((struct record){state, time, attributes})

static const struct definitions *definitions_in(const void *state)
{
    return ((const struct translation *)state)->definitions;
}

static trace_time time_of(const struct definitions *definitions, OTF2_TimeStamp tick)
{
    uint64_t ticks = tick > definitions->first_tick ? tick - definitions->first_tick : 0;
    long double time = (long double)ticks * 1e9L / (long double)definitions->ticks_per_second;
    return time < (long double)LATEST_TIME ? (trace_time)(time + 0.5L) : LATEST_TIME;
}

static void apply_attributes(struct record record, struct event *event)
{
    for (uint32_t i = 0, count = OTF2_AttributeList_GetNumberOfElements(record.attributes);
         record.attributes && i < count; i++) {
        OTF2_AttributeRef reference;
        OTF2_Type type;
        OTF2_AttributeValue value;
        if (OTF2_AttributeList_GetAttributeByIndex(record.attributes, i, &reference, &type, &value))
            continue;
        const struct definition *attribute =
            definition_of(record.translation->definitions, DEFINED_ATTRIBUTE, reference);
        if (attribute && attribute->field < FIELD_COUNT &&
            (type == OTF2_TYPE_INT64 || type == OTF2_TYPE_UINT64))
            field_set(event, attribute->field, value.int64);
    }
}

static OTF2_CallbackCode pass_as(struct record record, enum relay_type type, struct event event,
                                 const char *text)
{
    struct translation *translation = record.translation;
    if (record.time < translation->latest) {
        translation->went_back = true;
        return OTF2_CALLBACK_INTERRUPT;
    }
    translation->latest = record.time;
    event.time = time_of(translation->definitions, record.time);
    apply_attributes(record, &event);
    relay_send(&(struct relay){.type = type, .event = event}, text, NULL);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode pass(struct record record, struct event event, const char *text)
{
    return pass_as(record, RELAY_EVENT, event, text);
}

static OTF2_CallbackCode on_sign_of_life(RECORD)
{
    return pass_as(THIS_RECORD, RELAY_SIGN_OF_LIFE, (struct event){0}, NULL);
}

static struct definition *expect(void *state, enum definition_kind kind, uint64_t reference)
{
    struct definition *definition = definition_of(definitions_in(state), kind, reference);
    ((struct translation *)state)->undefined_references += !definition;
    return definition;
}

/* Ours are the trace's own numbers. Other tools may use 0, and count files' requests apart. */
static uint64_t request_named(const void *state, uint64_t identifier, uint64_t handle)
{
    return definitions_in(state)->is_ours ? identifier : identifier + 1 + (handle << 48);
}

static OTF2_CallbackCode on_program_begin(RECORD, OTF2_StringRef program, uint32_t count,
                                          const OTF2_StringRef *arguments)
{
    const char *name = string_of(definitions_in(state), program);
    if (((struct translation *)state)->rank == 0 && *name)
        relay_send(&(struct relay){.type = RELAY_FACT}, "program", base_name(name));
    return on_sign_of_life(PASS_ON);
}

static OTF2_CallbackCode on_program_end(RECORD, int64_t status)
{
    return on_sign_of_life(PASS_ON);
}

static OTF2_CallbackCode pass_region(RECORD, enum event_kind kind, uint64_t reference)
{
    const struct definition *region = expect(state, DEFINED_REGION, reference);
    if (!region || region->region.is_root)
        return on_sign_of_life(PASS_ON);
    return pass(THIS_RECORD, (struct event){.kind = kind, .node = region->place}, NULL);
}

static OTF2_CallbackCode on_enter(RECORD, OTF2_RegionRef region)
{
    return pass_region(PASS_ON, EVENT_ENTER, region);
}

static OTF2_CallbackCode on_leave(RECORD, OTF2_RegionRef region)
{
    return pass_region(PASS_ON, EVENT_LEAVE, region);
}

static uint64_t target_of(const void *state, enum definition_kind kind, uint64_t reference)
{
    const struct definition *definition = definition_of(definitions_in(state), kind, reference);
    return definition ? definition->target : OTF2_UNDEFINED_UINT32;
}

static OTF2_CallbackCode on_context_enter(RECORD, OTF2_CallingContextRef context, uint32_t distance)
{
    return pass_region(PASS_ON, EVENT_ENTER, target_of(state, DEFINED_CONTEXT, context));
}

static OTF2_CallbackCode on_context_leave(RECORD, OTF2_CallingContextRef context)
{
    return pass_region(PASS_ON, EVENT_LEAVE, target_of(state, DEFINED_CONTEXT, context));
}

static OTF2_CallbackCode on_sample(RECORD, OTF2_CallingContextRef context, uint32_t distance,
                                   OTF2_InterruptGeneratorRef generator)
{
    ((struct translation *)state)->samples++;
    return on_sign_of_life(PASS_ON);
}

static void address(struct translation *translation, struct event *event, uint64_t reference,
                    uint32_t peer)
{
    struct definition *communicator =
        definition_of(translation->definitions, DEFINED_COMMUNICATOR, reference);
    int32_t rank = -1;
    if (peer == OTF2_COLLECTIVE_ROOT_SELF && event->kind == EVENT_COLLECTIVE)
        rank = (int32_t)translation->rank;
    else if (peer <= INT32_MAX)
        rank = world_rank(translation->definitions, communicator, translation->rank, peer);
    field_set(event, FIELD_PEER, rank);
    field_set(event, FIELD_COMMUNICATOR, communicator ? communicator->place : NO_INDEX);
}

#define ENVELOPE uint32_t peer, OTF2_CommRef communicator, uint32_t tag, uint64_t bytes

static OTF2_CallbackCode pass_message(RECORD, ENVELOPE, struct event event)
{
    event.message.tag = (int32_t)tag;
    event.message.bytes = bytes;
    address(state, &event, communicator, peer);
    /* Some tools record a call with MPI_PROC_NULL, which is negative. */
    return peer > INT32_MAX ? on_sign_of_life(PASS_ON) : pass(THIS_RECORD, event, NULL);
}

static OTF2_CallbackCode on_send(RECORD, ENVELOPE)
{
    return pass_message(PASS_ON, peer, communicator, tag, bytes,
                        (struct event){.kind = EVENT_SEND});
}

static OTF2_CallbackCode on_immediate_send(RECORD, ENVELOPE, uint64_t request)
{
    struct event event = {.kind = EVENT_SEND, .request = request_named(state, request, 0)};
    return pass_message(PASS_ON, peer, communicator, tag, bytes, event);
}

static OTF2_CallbackCode on_receive(RECORD, ENVELOPE)
{
    struct event event = {.kind = EVENT_RECEIVE};
    return pass_message(PASS_ON, peer, communicator, tag, bytes, event);
}

static OTF2_CallbackCode on_posted_receive(RECORD, ENVELOPE, uint64_t request)
{
    struct event event = {.kind = EVENT_RECEIVE,
                          .flags = EVENT_WAS_POSTED,
                          .request = request_named(state, request, 0)};
    return pass_message(PASS_ON, peer, communicator, tag, bytes, event);
}

static struct event of_request(const void *state, enum event_kind kind, unsigned flags,
                               uint64_t request)
{
    return (struct event){
        .kind = kind, .flags = (uint8_t)flags, .request = request_named(state, request, 0)};
}

static OTF2_CallbackCode on_post(RECORD, uint64_t request)
{
    return pass(THIS_RECORD, of_request(state, EVENT_POST, 0, request), NULL);
}

static OTF2_CallbackCode on_complete(RECORD, uint64_t request)
{
    return pass(THIS_RECORD, of_request(state, EVENT_COMPLETE, 0, request), NULL);
}

static OTF2_CallbackCode on_cancelled(RECORD, uint64_t request)
{
    return pass(THIS_RECORD, of_request(state, EVENT_COMPLETE, EVENT_CANCELLED, request), NULL);
}

static enum collective_shape shape_of(OTF2_CollectiveOp operation)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BARRIER:
        return SHAPE_BARRIER;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return SHAPE_ONE_TO_ALL;
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
    case OTF2_COLLECTIVE_OP_REDUCE:
        return SHAPE_ALL_TO_ONE;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return SHAPE_SCAN;
    default:
        return operation < OTF2_COLLECTIVE_OP_CREATE_HANDLE ? SHAPE_ALL_TO_ALL
                                                            : SHAPE_NEW_COMMUNICATOR;
    }
}

#define COLLECTIVE                                                                                 \
    OTF2_CollectiveOp operation, OTF2_CommRef communicator, uint32_t root, uint64_t sent,          \
        uint64_t received

static struct event collective_event(void *state, COLLECTIVE)
{
    struct event event = {.kind = EVENT_COLLECTIVE,
                          .variety = shape_of(operation),
                          .collective = {.sent = sent, .received = received}};
    bool has_root = event.variety == SHAPE_ONE_TO_ALL || event.variety == SHAPE_ALL_TO_ONE;
    address(state, &event, communicator, has_root ? root : OTF2_COLLECTIVE_ROOT_NONE);
    return event;
}

static OTF2_CallbackCode on_collective(RECORD, COLLECTIVE)
{
    if (operation == OTF2_COLLECTIVE_OP_DESTROY_HANDLE)
        return on_sign_of_life(PASS_ON);
    return pass(THIS_RECORD, collective_event(state, operation, communicator, root, sent, received),
                NULL);
}

static OTF2_CallbackCode on_collective_begun(RECORD, uint64_t request)
{
    return pass_as(THIS_RECORD,
                   definitions_in(state)->is_ours ? RELAY_EVENT : RELAY_COLLECTIVE_BEGUN,
                   of_request(state, EVENT_COLLECTIVE, 0, request), NULL);
}

static OTF2_CallbackCode on_collective_done(RECORD, COLLECTIVE, uint64_t request)
{
    if (definitions_in(state)->is_ours)
        return on_complete(PASS_ON, request);
    struct event event = collective_event(state, operation, communicator, root, sent, received);
    event.request = request_named(state, request, 0);
    return pass_as(THIS_RECORD, RELAY_COLLECTIVE_DONE, event, NULL);
}

static OTF2_CallbackCode on_atomic(RECORD, OTF2_RmaWinRef window, uint32_t target,
                                   OTF2_RmaAtomicType type, uint64_t sent, uint64_t received,
                                   uint64_t identifier)
{
    struct event event = {.kind = EVENT_ONE_SIDED,
                          .one_sided = {.sent = sent, .received = received}};
    address(state, &event, target_of(state, DEFINED_WINDOW, window), target);
    return pass(THIS_RECORD, event, NULL);
}

static OTF2_CallbackCode on_put(RECORD, OTF2_RmaWinRef window, uint32_t target, uint64_t bytes,
                                uint64_t identifier)
{
    return on_atomic(PASS_ON, window, target, 0, bytes, 0, identifier);
}

static OTF2_CallbackCode on_get(RECORD, OTF2_RmaWinRef window, uint32_t target, uint64_t bytes,
                                uint64_t identifier)
{
    return on_atomic(PASS_ON, window, target, 0, 0, bytes, identifier);
}

static OTF2_CallbackCode on_one_sided_done(RECORD, OTF2_RmaWinRef window, uint64_t identifier)
{
    return definitions_in(state)->is_ours ? on_complete(PASS_ON, identifier)
                                          : on_sign_of_life(PASS_ON);
}

static OTF2_CallbackCode pass_file(struct record record, OTF2_IoHandleRef handle,
                                   struct event event)
{
    const struct definitions *definitions = record.translation->definitions;
    const char *name =
        name_of(definitions, DEFINED_FILE, target_of(record.translation, DEFINED_HANDLE, handle));
    return pass(record, event, *name ? name : name_of(definitions, DEFINED_HANDLE, handle));
}

static OTF2_CallbackCode on_close(RECORD, OTF2_IoHandleRef handle)
{
    return pass_file(THIS_RECORD, handle, (struct event){.kind = EVENT_FILE, .file.offset = -1});
}

static OTF2_CallbackCode on_open(RECORD, OTF2_IoHandleRef handle, OTF2_IoAccessMode mode,
                                 OTF2_IoCreationFlag creation, OTF2_IoStatusFlag status)
{
    return on_close(PASS_ON, handle);
}

static OTF2_CallbackCode on_transfer_begun(RECORD, OTF2_IoHandleRef handle,
                                           OTF2_IoOperationMode mode, OTF2_IoOperationFlag flags,
                                           uint64_t bytes, uint64_t identifier)
{
    struct event event = {
        .kind = EVENT_FILE,
        .variety = mode == OTF2_IO_OPERATION_MODE_READ    ? FILE_READ
                   : mode == OTF2_IO_OPERATION_MODE_WRITE ? FILE_WRITE
                                                          : FILE_OTHER,
        .file = {.offset = -1, .bytes = bytes == OTF2_UNDEFINED_UINT64 ? 0 : bytes}};
    if (flags & OTF2_IO_OPERATION_FLAG_NON_BLOCKING) {
        event.request = request_named(state, identifier, handle + 1ULL);
        return pass_file(THIS_RECORD, handle, event);
    }
    apply_attributes(THIS_RECORD, &event);
    pending_put(&((struct translation *)state)->transfers, hash_mix(handle, identifier), &event, 0);
    return on_sign_of_life(PASS_ON);
}

static OTF2_CallbackCode on_transfer_done(RECORD, OTF2_IoHandleRef handle, uint64_t bytes,
                                          uint64_t identifier)
{
    struct beginning begun =
        pending_take(&((struct translation *)state)->transfers, hash_mix(handle, identifier));
    struct event done = {.kind = EVENT_COMPLETE,
                         .request = request_named(state, identifier, handle + 1ULL)};
    begun.event.file.bytes = bytes == OTF2_UNDEFINED_UINT64 ? 0 : bytes;
    return begun.is_open ? pass_file(THIS_RECORD, handle, begun.event)
                         : pass(THIS_RECORD, done, NULL);
}

static OTF2_CallbackCode on_transfer_cancelled(RECORD, OTF2_IoHandleRef handle, uint64_t identifier)
{
    return pass(THIS_RECORD,
                (struct event){.kind = EVENT_COMPLETE,
                               .flags = EVENT_CANCELLED,
                               .request = request_named(state, identifier, handle + 1ULL)},
                NULL);
}

static struct event metric_event(const struct definition *member, bool is_of_thread, OTF2_Type type,
                                 OTF2_MetricValue value)
{
    OTF2_MetricMode mode = member->member.mode;
    if (is_of_thread && type != OTF2_TYPE_DOUBLE &&
        (mode == OTF2_METRIC_ACCUMULATED_START || mode == OTF2_METRIC_RELATIVE_POINT))
        return (struct event){.kind = mode == OTF2_METRIC_ACCUMULATED_START ? EVENT_COUNTER
                                                                            : EVENT_COUNT,
                              .counter.value = value.signed_int};
    double real = type == OTF2_TYPE_DOUBLE  ? value.floating_point
                  : type == OTF2_TYPE_INT64 ? (double)value.signed_int
                                            : (double)value.unsigned_int;
    return (struct event){.kind = EVENT_VALUE, .value.value = real * member->member.scale};
}

static OTF2_CallbackCode on_metric(RECORD, OTF2_MetricRef reference, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    const struct definition *metric = expect(state, DEFINED_METRIC, reference);
    bool is_instance = metric && metric->metric.metric_class;
    if (is_instance)
        metric = expect(state, DEFINED_METRIC, metric->metric.metric_class - 1);
    for (unsigned i = 0; metric && i < count && i < metric->metric.count; i++) {
        const struct definition *member =
            expect(state, DEFINED_METRIC_MEMBER, metric->metric.members[i]);
        bool is_of_thread =
            definitions_in(state)->is_ours || (!is_instance && !metric->metric.is_asynchronous);
        if (member && pass(THIS_RECORD, metric_event(member, is_of_thread, types[i], values[i]),
                           string_of(definitions_in(state), member->name)))
            return OTF2_CALLBACK_INTERRUPT;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_integer(RECORD, OTF2_ParameterRef parameter, int64_t value)
{
    return pass(THIS_RECORD, (struct event){.kind = EVENT_VALUE, .value.value = (double)value},
                name_of(definitions_in(state), DEFINED_PARAMETER, parameter));
}

static OTF2_CallbackCode on_unsigned(RECORD, OTF2_ParameterRef parameter, uint64_t value)
{
    return pass(THIS_RECORD, (struct event){.kind = EVENT_VALUE, .value.value = (double)value},
                name_of(definitions_in(state), DEFINED_PARAMETER, parameter));
}

static OTF2_CallbackCode on_text(RECORD, OTF2_ParameterRef parameter, OTF2_StringRef string)
{
    const char *name = name_of(definitions_in(state), DEFINED_PARAMETER, parameter);
    const char *value = string_of(definitions_in(state), string);
    if (definitions_in(state)->is_ours)
        return pass(THIS_RECORD, (struct event){.kind = EVENT_MARK}, value);
    char text[TRACE_LONGEST_TEXT + 1];
    snprintf(text, sizeof text, "%s=%s", name, value);
    return pass(THIS_RECORD, (struct event){.kind = EVENT_MARK}, text);
}

static OTF2_CallbackCode on_flush(RECORD, OTF2_TimeStamp end)
{
    trace_time length = time_of(definitions_in(state), end) - time_of(definitions_in(state), time);
    return pass(THIS_RECORD,
                (struct event){.kind = EVENT_FLUSH, .flush_duration = length > 0 ? length : 0},
                NULL);
}

static OTF2_CallbackCode pass_thread(struct record record, enum thread_action action,
                                     uint64_t identity)
{
    return pass(
        record,
        (struct event){.kind = EVENT_THREAD, .variety = action, .thread_identity = identity}, NULL);
}

/* A fork does not name its team, so all teams of a process share one identity. */
#define TEAM_IDENTITY (UINT64_C(1) << 48)

static OTF2_CallbackCode on_fork(RECORD, OTF2_Paradigm paradigm, uint32_t threads)
{
    return pass_thread(THIS_RECORD, THREAD_FORKS, TEAM_IDENTITY);
}

static OTF2_CallbackCode on_join(RECORD, OTF2_Paradigm paradigm)
{
    return pass_thread(THIS_RECORD, THREAD_JOINS, TEAM_IDENTITY);
}

static OTF2_CallbackCode on_team_begin(RECORD, OTF2_CommRef team)
{
    return pass_thread(THIS_RECORD, THREAD_BEGINS, TEAM_IDENTITY);
}

static OTF2_CallbackCode on_team_end(RECORD, OTF2_CommRef team)
{
    return pass_thread(THIS_RECORD, THREAD_ENDS, TEAM_IDENTITY);
}

static OTF2_CallbackCode on_thread_create(RECORD, OTF2_CommRef threads, uint64_t identity)
{
    return pass_thread(THIS_RECORD, THREAD_FORKS, identity);
}

static OTF2_CallbackCode on_thread_begin(RECORD, OTF2_CommRef threads, uint64_t identity)
{
    return pass_thread(THIS_RECORD, THREAD_BEGINS, identity);
}

static OTF2_CallbackCode on_thread_end(RECORD, OTF2_CommRef threads, uint64_t identity)
{
    return pass_thread(THIS_RECORD, THREAD_ENDS, identity);
}

static OTF2_CallbackCode on_thread_wait(RECORD, OTF2_CommRef threads, uint64_t identity)
{
    return pass_thread(THIS_RECORD, THREAD_JOINS, identity);
}

/* NOLINTEND(misc-unused-parameters) */

#define ON(record, function) OTF2_EvtReaderCallbacks_Set##record##Callback(callbacks, function)

OTF2_EvtReaderCallbacks *translation_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        out_of_memory();
    ON(Unknown, on_sign_of_life);
    ON(ProgramBegin, on_program_begin);
    ON(ProgramEnd, on_program_end);
    ON(Enter, on_enter);
    ON(Leave, on_leave);
    ON(CallingContextEnter, on_context_enter);
    ON(CallingContextLeave, on_context_leave);
    ON(CallingContextSample, on_sample);
    ON(MpiSend, on_send);
    ON(MpiIsend, on_immediate_send);
    ON(MpiIsendComplete, on_complete);
    ON(MpiIrecvRequest, on_post);
    ON(MpiRecv, on_receive);
    ON(MpiIrecv, on_posted_receive);
    ON(MpiRequestCancelled, on_cancelled);
    ON(MpiCollectiveEnd, on_collective);
    ON(NonBlockingCollectiveRequest, on_collective_begun);
    ON(NonBlockingCollectiveComplete, on_collective_done);
    ON(RmaPut, on_put);
    ON(RmaGet, on_get);
    ON(RmaAtomic, on_atomic);
    ON(RmaOpCompleteNonBlocking, on_one_sided_done);
    ON(IoCreateHandle, on_open);
    ON(IoDestroyHandle, on_close);
    ON(IoOperationBegin, on_transfer_begun);
    ON(IoOperationComplete, on_transfer_done);
    ON(IoOperationCancelled, on_transfer_cancelled);
    ON(Metric, on_metric);
    ON(ParameterInt, on_integer);
    ON(ParameterUnsignedInt, on_unsigned);
    ON(ParameterString, on_text);
    ON(BufferFlush, on_flush);
    ON(ThreadFork, on_fork);
    ON(ThreadJoin, on_join);
    ON(ThreadTeamBegin, on_team_begin);
    ON(ThreadTeamEnd, on_team_end);
    ON(ThreadCreate, on_thread_create);
    ON(ThreadBegin, on_thread_begin);
    ON(ThreadEnd, on_thread_end);
    ON(ThreadWait, on_thread_wait);
    return callbacks;
}

#endif
