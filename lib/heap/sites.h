/* A site is a call stack under a timer path. Each is written once, and then goes by its number. */
#ifndef HEAP_SITES_H
#define HEAP_SITES_H

#include "lib/core/database.h"
#include "lib/heap/stack.h"
#include "lib/heap/writer.h"

struct site {
    struct stack stack;
    const struct thread *thread;
    const struct node *timer; /* may be NULL */
    enum heap_function function;
    bool is_in_mpi; /* whatever its timer and its stack say */
    bool omits_stack;
};

/* A setting cannot be 0, so 1 stands for no threshold. */
static inline bool omits_stack(const struct settings *settings, size_t size)
{
    return (size | (size == 0)) < settings->heap_threshold;
}

/* Set once there are so many sites that new stacks must be short. */
extern HIDDEN _Atomic bool sites_are_too_many;

uint32_t site_define(struct table *known, struct writer *writer, const struct site *site,
                     uint64_t key);

/* OWN_SITE if the profiler itself is allocating. */
ALWAYS_INLINE uint32_t site_number(struct table *known, struct writer *writer,
                                   const struct site *site)
{
    uint64_t key =
        site->stack.key + hash_mix(site->function << 2 | site->is_in_mpi << 1 | site->omits_stack,
                                   (uintptr_t)site->timer << 8);
    uintptr_t found = table_find(known, key);
    return LIKELY(found) ? (uint32_t)found - 1 : site_define(known, writer, site, key);
}

#endif
