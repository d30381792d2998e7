/* Running under another call path, which may be another thread's, and timers with a place. */
#ifndef CORE_PATHS_H
#define CORE_PATHS_H

#include "lib/core/database.h"

/* Suspends the timers that are not on the path to `target`, and opens the rest of that path without
 * counting calls. Returns the node that was current. Inside MPI or an overflow it does nothing. */
const struct node *path_move_to(struct thread *thread, const struct node *target);

/* Opens a timer like `model` inside the current one, without counting a call. False without room.
 */
bool path_resume_like(struct thread *thread, const struct node *model);

/* The child of `parent`, a node of this thread, for a name and the place of a return address, which
 * may be NULL. NULL if that timer is off or there is no room. */
struct node *path_child_at(struct thread *thread, struct node *parent, const char *groups,
                           const char *name, const void *site);

#endif
