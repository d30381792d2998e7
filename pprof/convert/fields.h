/* An event as named numbers. What a format has no place for travels in this form, so that an export
 * reads back whole. Exports store the numbers of these fields and of the events' kinds. */
#ifndef PPROF_CONVERT_FIELDS_H
#define PPROF_CONVERT_FIELDS_H

#include "pprof/trace/event.h"

enum field {
    FIELD_KIND,
    FIELD_FLAGS,
    FIELD_VARIETY, /* of a counter, its enum counter_flag */
    FIELD_REQUEST,
    FIELD_PEER,
    FIELD_TAG,
    FIELD_COMMUNICATOR,
    FIELD_BYTES,
    FIELD_SENT,
    FIELD_RECEIVED,
    FIELD_ORDINAL,
    FIELD_OFFSET,
    FIELD_AMOUNT, /* a counter's value, a user event's bits, a thread's identity, a flush's length
                   */
    FIELD_COUNT,
};

#define FIELD(name) (1U << FIELD_##name)
#define KIND_COUNT (EVENT_MARK + 1)

/* Times beyond this are damage, and sums of two do not overflow. */
#define LATEST_TIME ((trace_time)1 << 60)

extern const char *const field_names[FIELD_COUNT];
extern const char *const kind_names[KIND_COUNT];

/* Those that mean something for the event's kind. */
unsigned fields_of(const struct event *event);

/* The communicator is -1 if it is unknown. */
int64_t field_get(const struct event *event, enum field field);

/* Set the kind first. A field that the kind lacks is ignored. */
void field_set(struct event *event, enum field field, int64_t value);

/* Where the event keeps its text, or NULL. */
const char **event_text(struct event *event);

static inline bool event_is_counter(const struct event *event)
{
    return event->kind == EVENT_COUNTER || event->kind == EVENT_COUNT;
}

#endif
