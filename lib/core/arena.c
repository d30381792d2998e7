#include "lib/core/arena.h"

#include <string.h>

#include "lib/base/compiler.h"
#include "lib/core/storage.h"

#define ALIGNMENT 16
#define FIRST_BLOCK ((size_t)2048) /* short-lived threads stay small */
#define LARGEST_BLOCK ((size_t)32 * 1024)

static char *carve(struct arena *arena, size_t size)
{
    if (!arena->next || (size_t)(arena->end - arena->next) < size)
        return NULL;
    arena->next += size;
    return arena->next - size;
}

void *arena_allocate(struct arena *arena, size_t size)
{
    size = round_up(size, ALIGNMENT);
    char *memory = carve(arena, size);
    if (memory)
        return memory;

    size_t block_size = arena->block_size ? arena->block_size : FIRST_BLOCK;
    arena->block_size = block_size < LARGEST_BLOCK ? 2 * block_size : LARGEST_BLOCK;
    if (size > block_size / 2)
        return storage_take(size);
    memory = storage_take(block_size);
    if (memory) {
        arena->next = memory + size;
        arena->end = memory + block_size;
    }
    return memory;
}

char *arena_copy_text(struct arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = arena_allocate(arena, size);
    return copy ? memcpy(copy, text, size) : NULL;
}
