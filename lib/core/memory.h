/* The database's memory. It is never freed, and never comes from the program's malloc. */
#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include <stddef.h>

/* Used by one thread at a time. All zeros is an empty pool. */
struct pool {
    char *next;
    char *end;
    size_t block_size;
};

/* Zeroed memory, or NULL. Both keep errno. */
void *pool_allocate(struct pool *pool, size_t size);
char *pool_copy_text(struct pool *pool, const char *text);

#endif
