#include "lib/core/arena.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#define ALIGNMENT 16
#define CACHE_LINE 64
#define FIRST_BLOCK ((size_t)2048) /* short-lived threads stay small */
#define LARGEST_BLOCK ((size_t)32 * 1024)
#define MAPPING_SIZE ((size_t)1024 * 1024)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena mapping;

static size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

static char *map(size_t size)
{
    int saved_errno = errno;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    return memory == MAP_FAILED ? NULL : memory;
}

static char *carve(struct arena *arena, size_t size)
{
    if (!arena->next || (size_t)(arena->end - arena->next) < size)
        return NULL;
    arena->next += size;
    return arena->next - size;
}

/* Whole cache lines, so that two threads never share one. */
static char *take_block(size_t size)
{
    size = round_up(size, CACHE_LINE);
    if (size > MAPPING_SIZE / 4)
        return map(size);
    pthread_mutex_lock(&lock);
    char *block = carve(&mapping, size);
    if (!block && (block = map(MAPPING_SIZE)))
        mapping = (struct arena){.next = block + size, .end = block + MAPPING_SIZE};
    pthread_mutex_unlock(&lock);
    return block;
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
        return take_block(size);
    memory = take_block(block_size);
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
