#include "lib/interpose/creation.h"

#include <errno.h>
#include <stdlib.h>
#include <threads.h>

#include "lib/core/tracing.h"
#include "lib/interpose/origin.h"
#include "lib/interpose/timed_call.h"

struct start {
    void *(*posix)(void *);
    thrd_start_t c11;
    void *argument;
};

/* A copy for the new thread to free. NULL if the thread is the program's, or without memory. */
static struct start *copy_if_foreign(struct start start)
{
    if (!in_foreign_work() || !in_measured_process())
        return NULL;
    int saved_errno = errno;
    struct start *copy = malloc(sizeof *copy);
    if (copy)
        *copy = start;
    errno = saved_errno;
    return copy;
}

static struct start become_foreign(struct start *copy)
{
    interposed_thread.is_foreign = true;
    struct start start = *copy;
    free(copy);
    return start;
}

static void *run_foreign_posix(void *copy)
{
    struct start start = become_foreign(copy);
    return start.posix(start.argument);
}

static int run_foreign_c11(void *copy)
{
    struct start start = become_foreign(copy);
    return start.c11(start.argument);
}

/* The caller says nothing here, as it may be another of our libraries. */
static void begin_creation(struct timed_call *call, const char *name)
{
    timed_call_begin(call, times_thread_creation && is_programs_call(NULL), CALL_CREATES_THREAD,
                     name);
}

static void end_creation(struct timed_call *call, const pthread_t *created, struct start *foreign)
{
    if (created && call->is_timed)
        trace_thread_forked(this_thread, (uint64_t)*created);
    timed_call_end(call);
    if (!created)
        free(foreign);
}

INTERPOSE(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
          void *(*run)(void *), void *argument)
{
    struct start *foreign = copy_if_foreign((struct start){.posix = run, .argument = argument});
    struct timed_call call;
    begin_creation(&call, "pthread_create");
    int result = foreign ? NEXT(pthread_create)(thread, attributes, run_foreign_posix, foreign)
                         : NEXT(pthread_create)(thread, attributes, run, argument);
    end_creation(&call, result == 0 ? thread : NULL, foreign);
    return result;
}

INTERPOSE(int, thrd_create, thrd_t *thread, thrd_start_t run, void *argument)
{
    struct start *foreign = copy_if_foreign((struct start){.c11 = run, .argument = argument});
    struct timed_call call;
    begin_creation(&call, "thrd_create");
    int result = foreign ? NEXT(thrd_create)(thread, run_foreign_c11, foreign)
                         : NEXT(thrd_create)(thread, run, argument);
    end_creation(&call, result == thrd_success ? thread : NULL, foreign);
    return result;
}
