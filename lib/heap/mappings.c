/* Stands in for mmap and its kin. */
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/heap/allocator.h"
#include "lib/interpose/interpose.h"

/* UCX and Open MPI patch the functions that dlsym gives them, to learn when memory goes away. If
 * those were ours, they would miss the C library's own calls and send stale pages. Calls bind to a
 * version that is not the default, but dlsym passes over it. */
#define BEHIND_DLSYM(type, symbol, ...)                                                            \
    FIND_NEXT(symbol)                                                                              \
    __asm__(".symver wrap_" #symbol ", " #symbol "@" FIRST_GLIBC_VERSION);                         \
    EXPORTED type wrap_##symbol(__VA_ARGS__)

#ifdef __x86_64__
#define FIRST_GLIBC_VERSION "GLIBC_2.2.5"
#else
#define FIRST_GLIBC_VERSION "GLIBC_2.17"
#endif

/* The allocator's mappings are the heap itself, and it may hold its locks. */
static bool enter_for(const struct request *request)
{
    return !code_range_has(allocator()->code, request->caller.return_address) &&
           !is_profilers_request(request) && heap_enter();
}

static void follow_unmapping(const void *start, size_t size)
{
    size_t page = (size_t)getpagesize();
    if ((uintptr_t)start % page == 0)
        follow_event(NULL, (struct event){EVENT_UNMAP, (uintptr_t)start, round_up(size, page)});
}

static void *follow_mapping(const struct request *request, void *start, size_t size, int flags)
{
    if (start == MAP_FAILED || !(flags & (MAP_ANONYMOUS | MAP_FIXED)) || !enter_for(request))
        return start;
    if (flags & MAP_FIXED)
        follow_unmapping(start, size);
    if (flags & MAP_ANONYMOUS)
        follow_event(request, (struct event){EVENT_MAP, (uintptr_t)start, size});
    heap_leave();
    return start;
}

BEHIND_DLSYM(void *, mmap, void *hint, size_t size, int access, int flags, int file, off_t offset)
{
    return follow_mapping(REQUEST(HEAP_MMAP), NEXT(mmap)(hint, size, access, flags, file, offset),
                          size, flags);
}

BEHIND_DLSYM(void *, mmap64, void *hint, size_t size, int access, int flags, int file, off_t offset)
{
    return follow_mapping(REQUEST(HEAP_MMAP64),
                          NEXT(mmap64)(hint, size, access, flags, file, offset), size, flags);
}

BEHIND_DLSYM(int, munmap, void *start, size_t size)
{
    if (enter_for(REQUEST(HEAP_UNKNOWN_FUNCTION))) {
        follow_unmapping(start, size);
        heap_leave();
    }
    return NEXT(munmap)(start, size);
}

BEHIND_DLSYM(void *, mremap, void *old, size_t old_size, size_t size, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    void *wanted = va_arg(arguments, void *);
    va_end(arguments);
    __typeof__(&wrap_mremap) next = NEXT(mremap);
    const struct request *request = REQUEST(HEAP_MREMAP);
    if ((uintptr_t)old % (size_t)getpagesize() != 0 || !enter_for(request))
        return next(old, old_size, size, flags, wanted);
    follow_unmapping(old, old_size);
    void *start = next(old, old_size, size, flags, wanted);
    follow_event(request, start == MAP_FAILED
                              ? (struct event){EVENT_REMAP, (uintptr_t)old, old_size}
                              : (struct event){EVENT_REMAP, (uintptr_t)start, size});
    heap_leave();
    return start;
}
