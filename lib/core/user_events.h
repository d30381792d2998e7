/* Statistics of values that the program supplies. */
#ifndef CORE_USER_EVENTS_H
#define CORE_USER_EVENTS_H

#include "lib/core/database.h"

#define MOST_USER_EVENTS 100000

struct user_event {
    const char *name;
    const struct node *node;
    struct user_event *_Atomic next;
    _Atomic uint64_t count;
    _Atomic double min, max, mean;
    _Atomic double squares; /* of distances from the mean */
};

struct thread_events {
    struct lookup by_name;
    struct user_event *_Atomic first;
    struct user_event *last;
};

/* On the thread itself. `node` is the call path to keep it for, or NULL. */
void user_event_add(struct thread *thread, const char *name, const struct node *node, double value);

#endif
