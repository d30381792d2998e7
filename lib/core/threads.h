/* The threads of the process, each of which gets a tree when it first calls us. */
#ifndef CORE_THREADS_H
#define CORE_THREADS_H

#include <errno.h>
#include <pthread.h>

#include "lib/base/signal_mask.h"
#include "lib/core/database.h"

/* Stands in for a thread whose calls are passed over. */
extern struct thread ignored_thread SHARED(ignored_thread);

/* Brackets our own slow work. It keeps errno, is no cancellation point, and ignores calls that come
 * back to us from a signal handler or from a function that the program has replaced, such as
 * malloc. */
struct aside {
    struct thread *thread;
    int saved_errno;
    int cancel_state;
};

static inline struct aside step_aside(void)
{
    struct aside aside = {this_thread, errno, PTHREAD_CANCEL_ENABLE};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &aside.cancel_state);
    this_thread = &ignored_thread;
    atomic_signal_fence(memory_order_seq_cst);
    return aside;
}

static inline void step_back(struct aside aside)
{
    atomic_signal_fence(memory_order_seq_cst);
    this_thread = aside.thread;
    pthread_setcancelstate(aside.cancel_state, NULL);
    errno = aside.saved_errno;
}

/* The same with signals held off, for work that a handler must neither enter nor jump out of. */
struct retreat {
    sigset_t signals;
    struct aside aside;
};

static inline struct retreat retreat_begin(void)
{
    struct retreat retreat = {.signals = block_signals()};
    retreat.aside = step_aside();
    return retreat;
}

static inline void retreat_end(const struct retreat *retreat)
{
    step_back(retreat->aside);
    restore_signals(&retreat->signals);
}

struct thread *thread_catch_up(void) SHARED(thread_catch_up);

/* The calling thread, attached if need be; NULL if it is not to be measured. */
static inline struct thread *measured_thread(void)
{
    struct thread *thread = this_thread;
    if (UNLIKELY(LOAD(thread->detour) & (DETOUR_UNATTACHED | DETOUR_SELECTION)))
        thread = thread_catch_up();
    return LOAD(thread->detour) & DETOUR_OFF ? NULL : thread;
}

/* Makes the main thread's tree, whichever thread calls. */
bool threads_start(void);

/* The main thread; the others follow in order of number. NULL before threads_start(). */
struct thread *threads_first(void) SHARED(threads_first);

/* Sets or clears a detour in all threads, present and future. */
void threads_set_detour(enum detour detour, bool on);

/* A name of any length, in place of the kernel's. It is kept as the `place` of the root. */
void thread_set_name(struct thread *thread, const char *name) SHARED(thread_set_name);

/* Looks up what the living threads are called by now. */
void threads_note_names(void);

#endif
