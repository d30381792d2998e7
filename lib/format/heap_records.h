/* The records of a heap stream. docs/format-heap.md gives their meaning. */
#ifndef FORMAT_HEAP_RECORDS_H
#define FORMAT_HEAP_RECORDS_H

/* A record starts with a uint: one of these in the low bits, and its operand above them. */
#define HEAP_CODE_BITS 3
enum heap_code {
    HEAP_ALLOCATE,
    HEAP_FREE,
    HEAP_FREE_RECENT,
    HEAP_ALLOCATE_AT,
    HEAP_FREE_AT,
    HEAP_SKIP,
    HEAP_USE_SITE,
    HEAP_RARE,
};

/* The operand of HEAP_RARE. */
enum heap_rare_code {
    HEAP_START,
    HEAP_FRAME,
    HEAP_SITE,
    HEAP_RESIDENT,
    HEAP_HOLD,
    HEAP_RELEASE,
    HEAP_RESTORE,
    HEAP_MAP,
    HEAP_UNMAP,
    HEAP_REMAP,
    HEAP_EXIT,
    HEAP_TIME,
};

/* Allocations and frees each have a current site. The low bit of HEAP_USE_SITE's operand says which
 * one changes. */
enum heap_direction {
    HEAP_ALLOCATING,
    HEAP_FREEING,
};

#define HEAP_MOST_FRAMES 256

/* How far back HEAP_FREE_RECENT reaches. */
#define HEAP_RECENT_BLOCKS 8

enum heap_owner {
    HEAP_OWNER_USER,
    HEAP_OWNER_MPI,
};

/* The function that the innermost frame of a site called. */
enum heap_function {
    HEAP_UNKNOWN_FUNCTION,
    HEAP_MALLOC,
    HEAP_CALLOC,
    HEAP_REALLOC,
    HEAP_REALLOCARRAY,
    HEAP_POSIX_MEMALIGN,
    HEAP_ALIGNED_ALLOC,
    HEAP_MEMALIGN,
    HEAP_VALLOC,
    HEAP_PVALLOC,
    HEAP_MMAP,
    HEAP_MMAP64,
    HEAP_MREMAP,
    HEAP_NEW,
    HEAP_NEW_ARRAY,
    HEAP_NEW_NOTHROW,
    HEAP_NEW_ARRAY_NOTHROW,
    HEAP_NEW_ALIGNED,
    HEAP_NEW_ARRAY_ALIGNED,
    HEAP_NEW_ALIGNED_NOTHROW,
    HEAP_NEW_ARRAY_ALIGNED_NOTHROW,
    HEAP_FUNCTION_COUNT,
};

#endif
