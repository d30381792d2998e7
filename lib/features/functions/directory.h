/* From what a hook is told, to the function. Reading takes no lock. */
#ifndef FUNCTIONS_DIRECTORY_H
#define FUNCTIONS_DIRECTORY_H

#include "lib/base/hash.h"
#include "lib/features/functions/module_functions.h"

struct directory_entry {
    const void *_Atomic first; /* the function's address, or its name */
    const void *second;        /* NULL, or its place */
    struct function *_Atomic function;
};

struct directory {
    size_t mask, count;
    struct directory_entry *entries;
};

extern HIDDEN struct directory *_Atomic directory;

ALWAYS_INLINE size_t directory_hash(const void *first, const void *second)
{
    return hash_mix((uintptr_t)second << 20, (uintptr_t)first);
}

/* NULL if there is none. */
ALWAYS_INLINE struct directory_entry *directory_entry(const struct directory *table,
                                                      const void *first, const void *second)
{
    for (size_t at = directory_hash(first, second);; at++) {
        struct directory_entry *entry = &table->entries[at & table->mask];
        const void *found = atomic_load_explicit(&entry->first, memory_order_acquire);
        if (LIKELY(found == first && entry->second == second))
            return entry;
        if (!found)
            return NULL;
    }
}

/* NULL if it is not known. */
ALWAYS_INLINE struct function *directory_find(const void *first, const void *second)
{
    const struct directory_entry *entry =
        directory_entry(atomic_load_explicit(&directory, memory_order_acquire), first, second);
    return entry ? atomic_load_explicit(&entry->function, memory_order_acquire) : NULL;
}

/* The rest runs inside step_aside. */
void directory_add(const void *first, const void *second, struct function *function);

/* Readies a module that has automatic timers: its jumps will end them, and its entries go when it
 * is unloaded. This is cheap the second time. */
void directory_watch(const struct loaded_module *module);

#endif
