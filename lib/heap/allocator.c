#include "lib/heap/allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

#define ALIGNMENT 16

struct allocator found_allocator;
CACHE_ALIGNED char first_blocks[FIRST_BLOCKS_SIZE];

static void *first_malloc(size_t size)
{
    static size_t used;
    if (size >= FIRST_BLOCKS_SIZE - used - ALIGNMENT)
        return NULL;
    char *block = first_blocks + used;
    used += size / ALIGNMENT * ALIGNMENT + ALIGNMENT;
    return block;
}

static void *first_calloc(size_t count, size_t size)
{
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? NULL : first_malloc(total);
}

void *resize_first_block(void *block, size_t size)
{
    void *moved = found_allocator.malloc(size);
    size_t most = (size_t)(first_blocks + FIRST_BLOCKS_SIZE - (char *)block);
    return moved && block ? memmove(moved, block, size < most ? size : most) : moved;
}

#define FIND(name) .name = (__typeof__(found_allocator.name))dlsym(RTLD_NEXT, #name)

/* A sanitizer allocates while it starts, and until then its versions of libc's functions crash. */
extern void __sanitizer_set_report_path(const char *path) __attribute__((weak));

static bool has_sanitizer(void)
{
    return __sanitizer_set_report_path != NULL;
}

static void find_code(void)
{
    found_allocator.code = code_range_of((const void *)found_allocator.malloc);
    found_allocator.loader = code_range_of((const void *)_r_debug.r_brk);
}

void allocator_finish_start(void)
{
    allocator();
    find_code();
    STORE(*LOAD(is_following), true);
}

void find_allocator(void)
{
    int saved_errno = errno;
    bool was_inside = heap_thread.is_inside;
    heap_thread.is_inside = true;
    found_allocator = (struct allocator){
        .malloc = first_malloc, .calloc = first_calloc, .realloc = resize_first_block};
    struct allocator found = {FIND(malloc),   FIND(calloc),         FIND(realloc),
                              FIND(free),     FIND(posix_memalign), FIND(aligned_alloc),
                              FIND(memalign), FIND(valloc),         FIND(pvalloc)};
    found_allocator = found;
    if (has_sanitizer())
        stop_following();
    else
        find_code();
    heap_thread.is_inside = was_inside;
    errno = saved_errno;
}
