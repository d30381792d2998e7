/* Allocation that ends pprof when memory runs out, growing arrays, and memory freed all at once. */
#ifndef PPROF_SYMBOLS_MEMORY_H
#define PPROF_SYMBOLS_MEMORY_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void *checked(void *memory)
{
    if (!memory) {
        fputs("pprof: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static inline void *allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

static inline char *copy_text(const char *text)
{
    return checked(strdup(text));
}

__attribute__((format(printf, 1, 2))) static inline char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

/* All zeros is an empty array. Its owner frees `items`. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
    }

/* An array is full whenever its count is a power of two. */
static inline void *with_room(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : checked(reallocarray(items, count ? 2 * count : 1, size));
}

#define APPEND(array, item)                                                                        \
    ((array).items = with_room((array).items, (array).count, sizeof(__typeof__(*(array).items))),  \
     (array).items[(array).count++] = (item))

struct arena {
    ARRAY(void *) blocks;
};

static inline void *arena_adopt(struct arena *arena, void *block)
{
    return APPEND(arena->blocks, block);
}

#define arena_allocate(arena, count, size) arena_adopt(arena, allocate(count, size))
#define arena_text(arena, text) ((char *)arena_adopt(arena, copy_text(text)))
#define arena_printf(arena, ...) ((char *)arena_adopt(arena, format_text(__VA_ARGS__)))

static inline void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_allocate(arena, 1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

static inline void arena_free(struct arena *arena)
{
    for (size_t i = 0; i < arena->blocks.count; i++)
        free(arena->blocks.items[i]);
    free(arena->blocks.items);
}

#endif
