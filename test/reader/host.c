/* A demanding host: `host MODE RUN`, for a run with a trace. It exits with 0 if all is well. */
#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <profread.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 4

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *block, size_t size) __asm__("__libc_realloc");

/* All allocations fail once this has come down to 0. */
static long allocations_left = -1;

static bool may_allocate(void)
{
    return allocations_left < 0 || (allocations_left > 0 && allocations_left--);
}

void *malloc(size_t size)
{
    return may_allocate() ? libc_malloc(size) : NULL;
}

void *calloc(size_t nmemb, size_t size)
{
    return may_allocate() ? libc_calloc(nmemb, size) : NULL;
}

void *realloc(void *ptr, size_t size)
{
    return may_allocate() ? libc_realloc(ptr, size) : NULL;
}

/* The number of things read, or 0 on any failure. It closes the run before its parts. */
static size_t read_parts(profread_run *run, bool closes)
{
    profread_rank *rank = profread_rank_open(run, 1);
    profread_table *table = profread_table_open(run, "waits", NULL);
    profread_events *events = profread_events_open(run, 1, 0, 0, INFINITY);
    if (closes)
        profread_close(run);
    size_t count = profread_row_count(table);
    int kind;
    while ((kind = profread_events_next(events)) > 0)
        count += strlen(profread_event_name(events));
    const profread_node *node = profread_thread_root(profread_thread_at(rank, 0));
    for (; node; node = profread_node_next(node))
        count += strlen(profread_node_name(node));
    profread_rank_close(rank);
    profread_table_close(table);
    profread_events_close(events);
    return rank && table && kind == 0 ? count : 0;
}

/* Runs out at each allocation in turn, in a process of its own. */
static void starve(const char *path)
{
    enum {
        SURVIVED = 70,
        HAD_ENOUGH
    };
    long limit = 0;
    for (int status = SURVIVED; status != HAD_ENOUGH; limit++) {
        if (fork() == 0) {
            allocations_left = limit;
            size_t count = read_parts(profread_open(path), true);
            assert(count || *profread_error());
            _exit(allocations_left ? HAD_ENOUGH : SURVIVED);
        }
        assert(wait(&status) > 0);
        status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
        if (status != SURVIVED && status != HAD_ENOUGH)
            fprintf(stderr, "ended by the failure of allocation %ld\n", limit);
    }
    printf("%ld\n", limit);
}

static void *read_often(void *run)
{
    size_t count = read_parts(run, false);
    for (int i = 0; i < 20; i++)
        assert(count && read_parts(run, false) == count);
    return NULL;
}

static void share(const char *path)
{
    profread_run *run = profread_open(path);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert(pthread_create(&threads[i], NULL, read_often, run) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert(read_parts(run, true));
}

static void blunder(const char *path)
{
    assert(!profread_open(NULL) && !read_parts(NULL, true));
    profread_run *run = profread_open(path);
    assert(!profread_rank_open(run, -1) && strstr(profread_error(), "no rank -1"));
    assert(!profread_events_open(run, 0, 7, 0, INFINITY) && strstr(profread_error(), "thread 7"));
    assert(!profread_events_open(run, 0, 0, NAN, 1) &&
           !profread_events_open(run, 0, 0, 1e300, 2e300));
    profread_events *events = profread_events_open(run, 0, 0, 0, 1e300);
    assert(events && !profread_event_name(events) && isnan(profread_event_time_s(events)));
    while (profread_events_next(events) > 0)
        continue;
    assert(profread_events_next(events) == 0 && profread_event_peer(events) == -1);
    profread_table *table = profread_table_open(run, "flat", NULL);
    size_t absent = profread_column(table, "nothing"), rows = profread_row_count(table);
    assert(rows && !profread_cell_text(table, 0, absent) && !profread_column_name(table, absent));
    assert(isnan(profread_cell_number(table, rows, 0)));
    profread_rank *rank = profread_rank_open(run, 0);
    assert(!profread_thread_at(rank, 1) && !profread_counter_name(rank, 99));
    assert(isnan(
        profread_node_exclusive_count(profread_thread_root(profread_thread_at(rank, 0)), 99)));
    profread_rank_close(rank);
    profread_table_close(table);
    profread_events_close(events);
    profread_close(run);
}

int main(int argc, char **argv)
{
    assert(argc == 3);
    if (strcmp(argv[1], "starve") == 0)
        starve(argv[2]);
    else if (strcmp(argv[1], "share") == 0)
        share(argv[2]);
    else
        blunder(argv[2]);
    return 0;
}
