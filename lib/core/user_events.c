#include "lib/core/user_events.h"

#include <string.h>

#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/core/tracing.h"
#include "lib/core/tree.h"

static struct user_event *find(const struct thread_events *events, const char *name,
                               const struct node *node, uint64_t hash)
{
    struct user_event *event;
    for (size_t probe = 0; events && (event = lookup_next(&events->by_name, hash, &probe));)
        if (event->node == node && strcmp(event->name, name) == 0)
            return event;
    return NULL;
}

static struct user_event *create(struct thread *thread, const char *name, const struct node *node,
                                 uint64_t hash)
{
    process_note_measurement();
    if (!thread->events)
        thread->events = arena_allocate(&thread->arena, sizeof(struct thread_events));
    struct thread_events *events = thread->events;
    if (events && (events->by_name.count >= MOST_USER_EVENTS || strlen(name) > LONGEST_NAME)) {
        note("a thread has more than %d events, or one with a name of more than %d bytes; such "
             "events are dropped",
             MOST_USER_EVENTS, LONGEST_NAME);
        return NULL;
    }
    struct user_event *event = events ? arena_allocate(&thread->arena, sizeof *event) : NULL;
    if (!event || !(event->name = arena_copy_text(&thread->arena, name)) ||
        !lookup_add(&events->by_name, &thread->arena, hash, event)) {
        note_out_of_memory();
        return NULL;
    }
    event->node = node;
    *(events->last ? &events->last->next : &events->first) = event;
    return events->last = event;
}

/* A square may overflow or underflow, which must not set off the program's traps or set its flags.
 * <fenv.h> would need libm. */
#ifdef __x86_64__
#define ALL_MASKED 0x1f80

static unsigned hold_exceptions(void)
{
    unsigned environment = __builtin_ia32_stmxcsr();
    if ((environment & ALL_MASKED) != ALL_MASKED)
        __builtin_ia32_ldmxcsr(environment | ALL_MASKED);
    return environment;
}

static void restore_exceptions(unsigned environment)
{
    if (__builtin_ia32_stmxcsr() != environment)
        __builtin_ia32_ldmxcsr(environment);
}
#else
#define hold_exceptions() 0U
#define restore_exceptions(environment) ((void)(environment))
#endif

/* Welford's method, which stays accurate when the spread is tiny beside the mean. */
OUT_OF_LINE static void add_to_statistics(struct user_event *event, double value)
{
    uint64_t count = LOAD(event->count) + 1;
    double distance = value - LOAD(event->mean);
    double mean = LOAD(event->mean) + distance / (double)count;
    STORE(event->squares, LOAD(event->squares) + distance * (value - mean));
    STORE(event->mean, mean);
    if (count == 1 || value < LOAD(event->min))
        STORE(event->min, value);
    if (count == 1 || value > LOAD(event->max))
        STORE(event->max, value);
    STORE(event->count, count);
}

/* By its bits, since a comparison traps on the signalling NaN of an uninitialised Fortran real. */
static bool is_finite(double value)
{
    const uint64_t exponent = UINT64_C(0x7ff) << 52;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits & exponent) != exponent;
}

void user_event_add(struct thread *thread, const char *name, const struct node *node, double value)
{
    if (!is_finite(value)) {
        note("the event \"%.200s\" was given a value that is not finite, which is left out", name);
        return;
    }
    uint64_t hash = child_hash(node, hash_text(name));
    struct user_event *event = find(LOAD(thread->events), name, node, hash);
    if (!event) {
        struct aside aside = step_aside();
        event = create(thread, name, node, hash);
        step_back(aside);
    }
    if (!event)
        return;

    trace_value(thread, event->name, node != NULL, value);
    unsigned environment = hold_exceptions();
    add_to_statistics(event, value);
    restore_exceptions(environment);
}
