/* The database's memory. It is never freed, and never comes from the program's malloc. */
#ifndef CORE_ARENA_H
#define CORE_ARENA_H

#include "lib/base/compiler.h"

/* Used by one thread at a time. All zeros is an empty arena. */
struct arena {
    char *next;
    char *end;
    size_t block_size;
};

/* Zeroed memory, or NULL. Both keep errno. */
void *arena_allocate(struct arena *arena, size_t size) SHARED(arena_allocate);
char *arena_copy_text(struct arena *arena, const char *text);

#endif
