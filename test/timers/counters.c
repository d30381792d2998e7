#include <prof.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "test/support/program.h"

static void touch_pages(const char *name, size_t pages, void (*inside)(void))
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
    PROF_START(name);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
    if (inside)
        inside();
    PROF_STOP(name);
}

static void inner(void)
{
    touch_pages("inner", 300, NULL);
}

static void *worker(void *unused)
{
    touch_pages("worker", 700, NULL);
    return unused;
}

int main(void)
{
    touch_pages("warm up", 1, NULL);
    touch_pages("outer", 1000, inner);
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);

    PROF_START("spin");
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start < 0.05)
        ;
    PROF_STOP("spin");
    PROF_START("sleep");
    pause_for(0.05);
    PROF_STOP("sleep");
    return 0;
}
