/* The allocator behind the wrappers: the C library's, or one that the program brings. */
#ifndef HEAP_ALLOCATOR_H
#define HEAP_ALLOCATOR_H

#include "lib/heap/following.h"

struct allocator {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
    struct code_range code;
    struct code_range loader;
};

extern HIDDEN struct allocator found_allocator;
void find_allocator(void);

/* For our constructor. Under a sanitizer, nothing is followed before this. */
void allocator_finish_start(void);

/* The first call precedes any second thread, since starting one allocates. */
ALWAYS_INLINE const struct allocator *allocator(void)
{
    if (UNLIKELY(!found_allocator.malloc))
        find_allocator();
    return &found_allocator;
}

/* dlsym may allocate while the allocator is being looked for. Those blocks come from here, and are
 * never freed. */
#define FIRST_BLOCKS_SIZE 8192
extern HIDDEN char first_blocks[FIRST_BLOCKS_SIZE];

ALWAYS_INLINE bool is_first_block(const void *block)
{
    return (uintptr_t)block - (uintptr_t)first_blocks < FIRST_BLOCKS_SIZE;
}

/* As realloc, for one of those. */
void *resize_first_block(void *block, size_t size);

#endif
