#include "lib/heap/pool.h"

#include <pthread.h>
#include <sched.h>

#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"

/* The C library frees a little after a thread's last destructor, too late to keep a recorder. */
#define FREES_BEFORE_KEEPING 64

_Atomic bool is_constructed;

static struct recorder first_recorder;
static struct recorder *_Atomic recorders = &first_recorder;
static pthread_key_t end_of_thread;
static bool has_end_of_thread;

static bool try_to_take(struct recorder *recorder)
{
    return !LOAD(recorder->is_taken) && !atomic_exchange(&recorder->is_taken, true);
}

struct recorder *take_first_if_early(void)
{
    for (; !is_constructed; sched_yield()) {
        if (!try_to_take(&first_recorder))
            continue;
        if (!is_constructed)
            return &first_recorder;
        first_recorder.is_taken = false;
    }
    return NULL;
}

static void open_stream(void *argument)
{
    struct recorder *recorder = argument;
    if (recorder && writer_open(&recorder->writer))
        return;
    stop_following();
    if (process_is_enabled())
        note("memory ran out, so the heap profile ends early");
}

static struct recorder *take_or_make(void)
{
    for (struct recorder *recorder = recorders; recorder; recorder = recorder->next)
        if (try_to_take(recorder))
            return recorder;
    struct recorder *recorder = pages_take(sizeof *recorder);
    spare_stack = recorder ? &recorder->spare_stack : NULL;
    run_on_spare_stack(open_stream, recorder);
    if (!recorder || !recorder->writer.stream)
        return NULL;
    recorder->is_taken = true;
    recorder->next = recorders;
    while (!atomic_compare_exchange_weak(&recorders, &recorder->next, recorder))
        continue;
    return recorder;
}

struct recorder *take_recorder(bool allocates)
{
    struct aside aside = step_aside();
    struct recorder *recorder = take_first_if_early();
    bool keeps = !recorder && has_end_of_thread && !heap_thread.is_ending &&
                 (allocates || ++heap_thread.borrowings > FREES_BEFORE_KEEPING);
    if (!recorder && LOAD(*LOAD(is_following)))
        recorder = take_or_make();
    if (recorder) {
        walker_prepare(&recorder->walker);
        heap_thread.recorder = recorder;
        spare_stack = &recorder->spare_stack;
        heap_thread.borrows = !keeps || pthread_setspecific(end_of_thread, recorder) != 0;
    }
    step_back(aside);
    return recorder;
}

void return_recorder(void)
{
    spare_stack = NULL;
    heap_thread.recorder->is_taken = false;
    heap_thread.recorder = NULL;
    heap_thread.borrows = false;
}

static void end_thread(void *unused)
{
    (void)unused;
    heap_thread.is_ending = true;
    if (heap_thread.recorder)
        return_recorder();
}

void let_threads_keep_recorders(void)
{
    has_end_of_thread = pthread_key_create(&end_of_thread, end_thread) == 0;
}
