#include "pprof/util/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/buffer.h"

#define POOL_BLOCK_SIZE ((size_t)48 << 10)

struct pool_block {
    struct pool_block *older;
    size_t size;
    alignas(uint64_t) char bytes[];
};

REPLACEABLE _Noreturn void out_of_memory(void)
{
    fputs("pprof: out of memory; select fewer ranks with --ranks\n", stderr);
    exit(2);
}

static size_t bytes_for(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        out_of_memory();
    return bytes ? bytes : 1;
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(1, bytes_for(count, size));
    if (!memory)
        out_of_memory();
    return memory;
}

void *enlarge(void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t doubled = 2 * *capacity + 4;
    size_t wanted = needed > doubled ? needed : doubled;
    char *grown = realloc(items, bytes_for(wanted, size));
    if (!grown)
        out_of_memory();
    memset(grown + *capacity * size, 0, (wanted - *capacity) * size);
    *capacity = wanted;
    return grown;
}

void *pool_allocate(struct pool *pool, size_t count, size_t size)
{
    size_t bytes = bytes_for(count, size);
    bytes += -bytes % alignof(uint64_t);
    if (!pool->newest || bytes > pool->newest->size - pool->used) {
        size_t room = bytes > POOL_BLOCK_SIZE ? bytes : POOL_BLOCK_SIZE;
        struct pool_block *block = malloc(sizeof *block + room);
        if (!block)
            out_of_memory();
        block->older = pool->newest;
        block->size = room;
        *pool = (struct pool){.newest = block};
    }
    char *memory = pool->newest->bytes + pool->used;
    pool->used += bytes;
    return memset(memory, 0, bytes);
}

char *pool_copy(struct pool *pool, const void *bytes, size_t size)
{
    char *copy = pool_allocate(pool, size + 1, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        out_of_memory();
    char *copy = pool_copy(pool, text, (size_t)length);
    free(text);
    return copy;
}

char *pool_take_text(struct pool *pool, struct buffer *text)
{
    if (text->failed)
        out_of_memory();
    char *copy = pool_copy(pool, text->bytes, text->size);
    buffer_free(text);
    return copy;
}

void pool_free(struct pool *pool)
{
    while (pool->newest) {
        struct pool_block *block = pool->newest;
        pool->newest = block->older;
        free(block);
    }
}
