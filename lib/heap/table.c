#include "lib/heap/table.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIRST_CAPACITY 256

static void *call_kernel(long number, void *pages, size_t size, long third, long fourth)
{
    int saved_errno = errno;
    long result = syscall(number, pages, size, third, fourth, -1L, 0L);
    errno = saved_errno;
    return result == -1 ? NULL : (void *)result;
}

void *pages_take(size_t size)
{
    return call_kernel(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
}

/* For pages that are all used soon. A page that is read before it is written faults twice. */
static void *pages_take_now(size_t size)
{
    return call_kernel(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE);
}

void *pages_resize(void *pages, size_t size, size_t new_size)
{
    return pages ? call_kernel(SYS_mremap, pages, size, (long)new_size, MREMAP_MAYMOVE)
                 : pages_take(new_size);
}

void pages_return(void *pages, size_t size)
{
    if (pages)
        call_kernel(SYS_munmap, pages, size, 0, 0);
}

static bool grow(struct table *table)
{
    size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    struct table grown = {pages_take_now(capacity * sizeof *grown.slots), capacity, table->count};
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].value)
            *table_slot(&grown, table->slots[i].key) = table->slots[i];
    pages_return(table->slots, table->capacity * sizeof *table->slots);
    *table = grown;
    return true;
}

bool table_set(struct table *table, uint64_t key, uintptr_t value)
{
    if (3 * table->count >= 2 * table->capacity && !grow(table))
        return false;
    struct table_slot *slot = table_slot(table, key);
    table->count += !slot->value;
    *slot = (struct table_slot){key, value};
    return true;
}
