#include "lib/core/user_events.h"

#include <math.h>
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

void user_event_add(struct thread *thread, const char *name, const struct node *node, double value)
{
    if (!isfinite(value)) {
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
    /* Welford's method, which stays accurate when the spread is tiny beside the mean. */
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
