/* A program that stands in for functions of the C library, as allocators and sanitizers do. Their
 * helpers run under a lock, and also when the profiler is the caller. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counts.h"

static _Alignas(16) char pool[64 << 20];
static size_t used;
static _Thread_local volatile int is_allocating;
static volatile long sink;

KEPT void *carve(size_t size)
{
    size_t *block = (size_t *)(pool + __atomic_fetch_add(&used, (size + 31) & ~15UL, 0));
    *block = size;
    return block + 2;
}

KEPT void *malloc(size_t size)
{
    /* A lock would hang here. */
    if (is_allocating++)
        abort();
    void *block = carve(size);
    is_allocating--;
    return block;
}

void *calloc(size_t nmemb, size_t size)
{
    void *(*volatile allocate)(size_t) = malloc;
    return allocate(nmemb * size);
}

void *realloc(void *ptr, size_t size)
{
    void *block = malloc(size);
    size_t old_size = ptr ? ((size_t *)ptr)[-2] : 0;
    return ptr ? memcpy(block, ptr, size < old_size ? size : old_size) : block;
}

void free(void *ptr)
{
    (void)ptr;
}

KEPT void count_protection(void)
{
    sink += 3;
}

int mprotect(void *addr, size_t len, int prot)
{
    count_protection();
    return (int)syscall(SYS_mprotect, addr, len, prot);
}

KEPT void tiny(void)
{
    sink += 2;
}

KEPT void *work(void *unused)
{
    for (int i = 0; i < 2000; i++)
        tiny();
    void *volatile block = malloc(100);
    free(block);
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    puts("done");
    return 0;
}
