#include "lib/interpose/timed_call.h"

#include <string.h>

#include "api/prof.h"
#include "lib/core/threads.h"
#include "lib/core/timers.h"
#include "lib/format/format.h"
#include "lib/interpose/origin.h"

/* glibc runs these handlers on longjmp too. One of pthread_cleanup_push would be left dangling by a
 * signal handler that jumps out of the call. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

static const char *const groups[] = {
    [CALL_CREATES_THREAD] = GROUP_THREADS,
    [CALL_WAITS] = GROUP_THREADS "|" GROUP_WAIT,
    [CALL_USES_FILE] = GROUP_IO,
};

/* Off its fast path the core may read files, but taking a lock is no cancellation point. */
struct shelter {
    int saved_errno;
    bool holds_cancellation;
    int cancel_state;
};

static struct shelter enter_shelter(void)
{
    struct shelter shelter = {errno, LOAD(this_thread->detour) != 0, 0};
    if (shelter.holds_cancellation)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shelter.cancel_state);
    return shelter;
}

static void leave_shelter(struct shelter shelter)
{
    if (shelter.holds_cancellation)
        pthread_setcancelstate(shelter.cancel_state, NULL);
    errno = shelter.saved_errno;
}

static void stop_open_timer(void *unused)
{
    (void)unused;
    struct shelter shelter = enter_shelter();
    prof_stop(interposed_thread.open_timer, NULL);
    interposed_thread.open_timer = NULL;
    leave_shelter(shelter);
}

static void start_timer(struct timed_call *call, const struct thread *thread, enum call_kind kind,
                        const char *name)
{
    const struct node *outer = LOAD(thread->current);
    interposed_thread.open_timer = name;
    timer_start_in(groups[kind], name);
    const struct node *node = LOAD(thread->current);
    /* If it is switched off, a stop could end a timer of the program's that has the same name. */
    if (node == outer && thread->overflow_depth == 0) {
        interposed_thread.open_timer = NULL;
        return;
    }
    _pthread_cleanup_push(&call->on_unwind, stop_open_timer, NULL);
    call->is_timed = true;
    call->routine = thread->overflow_depth == 0 ? node->name : NULL;
}

void timed_call_begin(struct timed_call *call, bool wanted, enum call_kind kind, const char *name)
{
    call->is_timed = false;
    call->routine = NULL;
    if (!wanted)
        return;
    struct shelter shelter = enter_shelter();
    const struct thread *thread = measured_thread();
    if (thread && !(LOAD(thread->detour) & DETOUR_PAUSED))
        start_timer(call, thread, kind, name);
    leave_shelter(shelter);
}

void timed_call_end(struct timed_call *call)
{
    if (call->is_timed)
        _pthread_cleanup_pop(&call->on_unwind, true);
}

bool is_timed_call(const struct name *name)
{
    for (size_t i = 0; i < LENGTH_OF(groups); i++)
        if (strcmp(name->group, groups[i]) == 0)
            return true;
    return false;
}
