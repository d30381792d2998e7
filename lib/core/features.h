/* How ways of measuring plug into the core. One that is off is never called on the fast path. */
#ifndef CORE_FEATURES_H
#define CORE_FEATURES_H

#include "lib/base/settings.h"
#include "lib/core/database.h"

struct feature {
    /* At start-up, with no thread, and again with rank 0's settings and the calling thread.
     * Returns whether the feature is on. */
    bool (*configure)(const struct settings *settings, struct thread *thread);
    /* On the thread itself, just before its current node changes or its profile is taken. */
    void (*step)(struct thread *thread, bool paused);
    void (*thread_ends)(struct thread *thread);
};

/* Ends with NULL. */
extern const struct feature *const all_features[];

bool features_configure(const struct settings *settings, struct thread *thread);
void features_step(struct thread *thread);
/* Before a longjmp to this stack pointer, which may leave a step that a signal interrupted. */
void features_abandon_step(uintptr_t stack_pointer);
void features_thread_ends(struct thread *thread);

#endif
