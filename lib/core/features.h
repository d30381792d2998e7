/* How ways of measuring plug into the core. One that is off is never called on the fast path. */
#ifndef CORE_FEATURES_H
#define CORE_FEATURES_H

#include "lib/base/buffer.h"
#include "lib/base/settings.h"
#include "lib/core/database.h"

struct feature {
    /* At start-up, with no thread, and again with rank 0's settings and the calling thread.
     * Returns whether the feature is on. */
    bool (*configure)(const struct settings *settings, struct thread *thread);
    /* On the thread itself, just before its current node changes or its profile is taken. */
    void (*step)(struct thread *thread, bool paused);
    void (*thread_ends)(struct thread *thread);
    /* These append whole sections to a profile, the process first. */
    void (*encode_process)(struct buffer *profile);
    void (*encode_thread)(struct buffer *profile, struct thread *thread, uint32_t node_count);
};

/* Ends with NULL. */
extern const struct feature *const all_features[];

bool features_configure(const struct settings *settings, struct thread *thread);
void features_step(struct thread *thread);
void features_thread_ends(struct thread *thread);

#endif
