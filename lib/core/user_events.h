/* Statistics of values that the program supplies. */
#ifndef CORE_USER_EVENTS_H
#define CORE_USER_EVENTS_H

#include "lib/base/buffer.h"
#include "lib/core/database.h"

#define MOST_USER_EVENTS 100000

/* On the thread itself. `node` is the call path to keep it for, or NULL. */
void user_event_add(struct thread *thread, const char *name, const struct node *node, double value);

/* Appends the rows of the events section, for the first `node_count` nodes. */
void user_events_encode(struct buffer *rows, const struct thread *thread, uint32_t node_count);

#endif
