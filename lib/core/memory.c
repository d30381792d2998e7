#include "lib/core/memory.h"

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
static struct pool mapping;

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

static char *carve(struct pool *pool, size_t size)
{
    if (!pool->next || (size_t)(pool->end - pool->next) < size)
        return NULL;
    pool->next += size;
    return pool->next - size;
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
        mapping = (struct pool){.next = block + size, .end = block + MAPPING_SIZE};
    pthread_mutex_unlock(&lock);
    return block;
}

void *pool_allocate(struct pool *pool, size_t size)
{
    size = round_up(size, ALIGNMENT);
    char *memory = carve(pool, size);
    if (memory)
        return memory;

    size_t block_size = pool->block_size ? pool->block_size : FIRST_BLOCK;
    pool->block_size = block_size < LARGEST_BLOCK ? 2 * block_size : LARGEST_BLOCK;
    if (size > block_size / 2)
        return take_block(size);
    memory = take_block(block_size);
    if (memory) {
        pool->next = memory + size;
        pool->end = memory + block_size;
    }
    return memory;
}

char *pool_copy_text(struct pool *pool, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = pool_allocate(pool, size);
    return copy ? memcpy(copy, text, size) : NULL;
}
