#include "pprof/convert/fields.h"

#include <stddef.h>
#include <string.h>

const char *const field_names[FIELD_COUNT] = {
    "kind",  "flags", "variety",  "request", "peer",   "tag",   "communicator",
    "bytes", "sent",  "received", "ordinal", "offset", "amount"};

const char *const kind_names[KIND_COUNT] = {
    "enter", "leave",     "call",  "send",    "post",  "receive", "complete", "collective",
    "file",  "one-sided", "value", "counter", "count", "thread",  "flush",    "mark"};

#define ENVELOPE (FIELD(REQUEST) | FIELD(PEER) | FIELD(COMMUNICATOR) | FIELD(ORDINAL))
#define MESSAGE (ENVELOPE | FIELD(TAG) | FIELD(BYTES))

unsigned fields_of(const struct event *event)
{
    static const unsigned particular[KIND_COUNT] = {
        [EVENT_SEND] = MESSAGE,
        [EVENT_POST] = FIELD(REQUEST),
        [EVENT_RECEIVE] = MESSAGE,
        [EVENT_COMPLETE] = FIELD(REQUEST),
        [EVENT_COLLECTIVE] = ENVELOPE | FIELD(VARIETY) | FIELD(SENT) | FIELD(RECEIVED),
        [EVENT_FILE] = FIELD(REQUEST) | FIELD(VARIETY) | FIELD(OFFSET) | FIELD(BYTES),
        [EVENT_ONE_SIDED] = FIELD(REQUEST) | FIELD(PEER) | FIELD(SENT) | FIELD(RECEIVED),
        [EVENT_VALUE] = FIELD(AMOUNT),
        [EVENT_COUNTER] = FIELD(VARIETY) | FIELD(AMOUNT),
        [EVENT_COUNT] = FIELD(VARIETY) | FIELD(AMOUNT),
        [EVENT_THREAD] = FIELD(VARIETY) | FIELD(AMOUNT),
        [EVENT_FLUSH] = FIELD(AMOUNT),
    };
    return FIELD(KIND) | FIELD(FLAGS) | (event->kind < KIND_COUNT ? particular[event->kind] : 0);
}

struct place {
    size_t offset, size;
};

#define PLACE(member)                                                                              \
    ((struct place){offsetof(struct event, member), sizeof((struct event){0}.member)})

static struct place place_of_amount(enum event_kind kind)
{
    if (kind == EVENT_VALUE)
        return PLACE(value.value);
    if (kind == EVENT_THREAD)
        return PLACE(thread_identity);
    return kind == EVENT_FLUSH ? PLACE(flush_duration) : PLACE(counter.value);
}

static struct place place_of(const struct event *event, enum field field)
{
    bool is_message = event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE;
    switch (field) {
    case FIELD_KIND:
        return PLACE(kind);
    case FIELD_FLAGS:
        return PLACE(flags);
    case FIELD_VARIETY:
        return PLACE(variety);
    case FIELD_REQUEST:
        return PLACE(request);
    case FIELD_PEER:
        return is_message ? PLACE(message.peer) : PLACE(collective.peer);
    case FIELD_TAG:
        return PLACE(message.tag);
    case FIELD_COMMUNICATOR:
        return is_message ? PLACE(message.communicator) : PLACE(collective.communicator);
    case FIELD_BYTES:
        return is_message ? PLACE(message.bytes) : PLACE(file.bytes);
    case FIELD_SENT:
        return PLACE(collective.sent);
    case FIELD_RECEIVED:
        return PLACE(collective.received);
    case FIELD_ORDINAL:
        return is_message ? PLACE(message.ordinal) : PLACE(collective.ordinal);
    case FIELD_OFFSET:
        return PLACE(file.offset);
    default:
        return place_of_amount(event->kind);
    }
}

int64_t field_get(const struct event *event, enum field field)
{
    struct place place = place_of(event, field);
    union {
        uint8_t small;
        int32_t medium;
        int64_t large;
    } value = {.large = 0};
    memcpy(&value, (const char *)event + place.offset, place.size);
    return place.size == 1 ? value.small : place.size == 4 ? value.medium : value.large;
}

void field_set(struct event *event, enum field field, int64_t value)
{
    if (!(fields_of(event) >> field & 1))
        return;
    struct place place = place_of(event, field);
    char *target = (char *)event + place.offset;
    if (place.size == 1)
        memcpy(target, &(uint8_t){(uint8_t)value}, 1);
    else if (place.size == 4)
        memcpy(target, &(uint32_t){(uint32_t)value}, 4);
    else
        memcpy(target, &value, sizeof value);
}

const char **event_text(struct event *event)
{
    if (event->kind == EVENT_FILE)
        return &event->file.name;
    return event->kind == EVENT_VALUE || event->kind == EVENT_MARK ? &event->value.name : NULL;
}
