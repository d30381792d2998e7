/* Part of the shared libprof alone: lets the sampler meet each new thread, and keeps its signal
 * stack out of the program's sight. */
#include <threads.h>

#include "lib/core/sampling.h"
#include "lib/front/stand_in.h"

static void *run_posix(void *sampler)
{
    struct thread_start start = sampling_thread_starts(sampler);
    return start.posix(start.argument);
}

static int run_c11(void *sampler)
{
    struct thread_start start = sampling_thread_starts(sampler);
    return start.c11(start.argument);
}

STAND_IN(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
         void *(*run)(void *), void *argument)
{
    struct sampler *sampler = sampling_expect_thread(
        (struct thread_start){.posix = run, .argument = argument}, attributes);
    if (!sampler)
        return NEXT(pthread_create)(thread, attributes, run, argument);
    int error = NEXT(pthread_create)(thread, attributes, run_posix, sampler);
    if (error)
        sampling_forget_thread(sampler);
    return error;
}

STAND_IN(int, thrd_create, thrd_t *thread, thrd_start_t run, void *argument)
{
    struct sampler *sampler =
        sampling_expect_thread((struct thread_start){.c11 = run, .argument = argument}, NULL);
    if (!sampler)
        return NEXT(thrd_create)(thread, run, argument);
    int result = NEXT(thrd_create)(thread, run_c11, sampler);
    if (result != thrd_success)
        sampling_forget_thread(sampler);
    return result;
}

STAND_IN(int, sigaltstack, const stack_t *wanted, stack_t *old)
{
    int result;
    return sampling_handles_signal_stack(wanted, old, &result) ? result
                                                               : NEXT(sigaltstack)(wanted, old);
}
