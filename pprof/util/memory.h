/* Allocation that never returns NULL: without memory pprof says so and exits. */
#ifndef PPROF_UTIL_MEMORY_H
#define PPROF_UTIL_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* For a function that only suits a process of pprof's own. lib/reader has another in its place. */
#define REPLACEABLE __attribute__((weak))

_Noreturn void out_of_memory(void);

/* Zeroed. Release with free(). */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

void *enlarge(void *items, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));

/* Makes room for `needed` items. The added room is zeroed. */
static inline void *reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    return items && needed <= *capacity ? items : enlarge(items, capacity, needed, size);
}

/* A growing array. All zeros is an empty one; free() its items. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Gives the items. */
#define LIST_RESERVE(list, needed)                                                                 \
    ((list).items =                                                                                \
         reserve((list).items, &(list).capacity, needed, sizeof(__typeof__(*(list).items))))

#define LIST_APPEND(list, ...)                                                                     \
    do {                                                                                           \
        LIST_RESERVE(list, (list).count + 1);                                                      \
        (list).items[(list).count++] = __VA_ARGS__;                                                \
    } while (0)

/* Many allocations that are released together. All zeros is an empty pool. */
struct pool {
    struct pool_block *newest;
    size_t used;
};

/* Zeroed. */
void *pool_allocate(struct pool *pool, size_t count, size_t size) __attribute__((returns_nonnull));

/* A copy with a NUL after it. */
char *pool_copy(struct pool *pool, const void *bytes, size_t size);
char *pool_printf(struct pool *pool, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A copy of the buffer's text. The buffer is released, and ready for use again. */
struct buffer;
char *pool_take_text(struct pool *pool, struct buffer *text);

void pool_free(struct pool *pool);

#endif
