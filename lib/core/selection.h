/* Which groups a timer is in, and whether it is measured. */
#ifndef CORE_SELECTION_H
#define CORE_SELECTION_H

#include <string.h>

#include "lib/base/settings.h"
#include "lib/core/database.h"

void selection_configure(const struct settings *settings);

/* Puts the timers whose names match a shell pattern in some groups. */
void selection_assign(const char *pattern, const char *groups);
void selection_switch(const char *group, bool on);

/* Lists from the settings. */
struct filter {
    const char *groups, *include, *exclude;
};

bool selection_passes(struct filter filter, const struct name *name);
bool selection_matches_any(const char *patterns, const char *name);

/* Whether any timer may ever have been passed over. */
extern HIDDEN _Atomic bool selection_hides_timers;

/* `groups` are those that the timer starts out with. */
bool selection_is_off(struct thread *thread, const char *name, uint64_t name_hash,
                      const char *groups);

/* Applies a change to the calling thread's own nodes. */
void selection_catch_up(struct thread *thread);

/* The slot for a name in read-only memory that is known to be off. */
ALWAYS_INLINE const char **selection_off_slot(struct thread *thread, const char *name)
{
    return &thread->off_names[(uint32_t)(uintptr_t)name * 0x9e3779b1U >> (32 - OFF_NAME_BITS)];
}

static inline void selection_forget_off_names(struct thread *thread)
{
    memset(thread->off_names, 0, sizeof thread->off_names);
    /* Or a null name would seem to be there. */
    *selection_off_slot(thread, NULL) = (const char *)thread;
}

static inline bool selection_node_is_off(const struct node *node)
{
    return node->key == &no_node;
}

#endif
