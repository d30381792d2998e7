/* Stands in for malloc and its kin. */
#include <errno.h>

#include "lib/heap/allocator.h"
#include "lib/heap/objects.h"
#include "lib/interpose/interpose.h"

/* Unlike INTERPOSE, this leaves finding the next definition to allocator(). */
#define REPLACE(type, symbol, ...)                                                                 \
    EXPORTED type wrap_##symbol(__VA_ARGS__) __asm__(#symbol);                                     \
    type wrap_##symbol(__VA_ARGS__)

/* Finding the allocator can put off the following. */
ALWAYS_INLINE bool enter(void)
{
    allocator();
    return heap_enter();
}

ALWAYS_INLINE void *finish(const struct request *request, void *block, size_t size)
{
    struct request *operator_new = &heap_thread.operator_new;
    if (LIKELY(block))
        follow_allocation(operator_new->function ? operator_new : request, block, size);
    operator_new->function = HEAP_UNKNOWN_FUNCTION;
    heap_leave();
    return block;
}

/* For a call that writes to the block, between a reading of object_start_time() and this. */
ALWAYS_INLINE void *finish_filled(const struct request *request, void *block, size_t size,
                                  uint64_t since)
{
    heap_thread.filling_since = since;
    finish(request, block, size);
    heap_thread.filling_since = 0;
    return block;
}

#define ALLOCATE(function, call, size)                                                             \
    (enter() ? finish(REQUEST(function), allocator()->call, size) : allocator()->call)

REPLACE(void *, malloc, size_t size)
{
    return ALLOCATE(HEAP_MALLOC, malloc(size), size);
}

REPLACE(void *, calloc, size_t count, size_t size)
{
    /* The loader calls this for each module, before it maps the module's code. It is about to take
     * the lock that this needs; for a new thread, with items of another size, it is not. */
    if (UNLIKELY(code_range_has(allocator()->loader, (uintptr_t)CALLER)) && size == 1)
        generation_at_last_load = modules_generation();
    if (!enter())
        return allocator()->calloc(count, size);
    uint64_t since = object_start_time(count * size);
    return finish_filled(REQUEST(HEAP_CALLOC), allocator()->calloc(count, size), count * size,
                         since);
}

REPLACE(void *, aligned_alloc, size_t alignment, size_t size)
{
    return ALLOCATE(HEAP_ALIGNED_ALLOC, aligned_alloc(alignment, size), size);
}

REPLACE(void *, memalign, size_t alignment, size_t size)
{
    return ALLOCATE(HEAP_MEMALIGN, memalign(alignment, size), size);
}

REPLACE(void *, valloc, size_t size)
{
    return ALLOCATE(HEAP_VALLOC, valloc(size), size);
}

REPLACE(void *, pvalloc, size_t size)
{
    return ALLOCATE(HEAP_PVALLOC, pvalloc(size), size);
}

REPLACE(int, posix_memalign, void **block, size_t alignment, size_t size)
{
    bool follows = enter();
    int error = allocator()->posix_memalign(block, alignment, size);
    if (follows)
        finish(REQUEST(HEAP_POSIX_MEMALIGN), error ? NULL : *block, size);
    return error;
}

static void *resize(const struct request *request, void *old, size_t size)
{
    if (UNLIKELY(is_first_block(old)))
        return resize_first_block(old, size);
    if (!enter())
        return allocator()->realloc(old, size);
    bool holds = old && !is_profilers_request(request);
    if (holds)
        follow_event(NULL, (struct event){EVENT_HOLD, (uintptr_t)old, 0});
    else if (old)
        follow_free(old);
    uint64_t since = object_start_time(size);
    void *block = allocator()->realloc(old, size);
    if (holds)
        follow_event(NULL, (struct event){.kind = block || !size ? EVENT_RELEASE : EVENT_RESTORE});
    return finish_filled(request, block, size, since);
}

REPLACE(void *, realloc, void *old, size_t size)
{
    return resize(REQUEST(HEAP_REALLOC), old, size);
}

REPLACE(void *, reallocarray, void *old, size_t count, size_t size)
{
    size_t total;
    if (!__builtin_mul_overflow(count, size, &total))
        return resize(REQUEST(HEAP_REALLOCARRAY), old, total);
    errno = ENOMEM;
    return NULL;
}

REPLACE(void, free, void *block)
{
    if (UNLIKELY(!block || is_first_block(block)))
        return;
    /* The allocator's header and our ledger then miss the cache together, not one after the other.
     */
    __builtin_prefetch((char *)block - sizeof(size_t), 1);
    bool follows = enter();
    if (LIKELY(follows))
        follow_free(block);
    allocator()->free(block);
    if (LIKELY(follows))
        heap_leave();
}

/* C23 allows these two to be plain frees. */
REPLACE(void, free_sized, void *block, size_t size)
{
    (void)size;
    wrap_free(block);
}

REPLACE(void, free_aligned_sized, void *block, size_t alignment, size_t size)
{
    (void)alignment, (void)size;
    wrap_free(block);
}
