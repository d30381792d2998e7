/* Part of the shared libprof alone: the C library's functions through which a program ends, or
 * hears that it should. They keep our signal handler out of its sight, and put that back in front
 * of any that it installs. */
#include "lib/front/stand_in.h"
#include "lib/output/keeper.h"
#include "lib/output/signals.h"

STAND_IN(int, sigaction, int signal, const struct sigaction *action, struct sigaction *old)
{
    __typeof__(NEXT(sigaction)) next = NEXT(sigaction);
    struct signal_call call = signal_call_begins(signal);
    int result = next(signal, action, old);
    signal_call_ends(&call, signal, action && result == 0, result == 0 ? old : NULL);
    return result;
}

static sighandler_t set_handler(sighandler_t (*next)(int, sighandler_t), int signal,
                                sighandler_t handler)
{
    struct signal_call call = signal_call_begins(signal);
    struct sigaction old = {.sa_handler = next(signal, handler)};
    signal_call_ends(&call, signal, old.sa_handler != SIG_ERR, &old);
    return old.sa_handler;
}

STAND_IN(sighandler_t, signal, int number, sighandler_t handler)
{
    return set_handler(NEXT(signal), number, handler);
}

/* What `signal` stands for under a strict -std=c11. */
STAND_IN(sighandler_t, __sysv_signal, int number, sighandler_t handler)
{
    return set_handler(NEXT(__sysv_signal), number, handler);
}

STAND_IN(int, sigwait, const sigset_t *wanted, int *signal)
{
    int error = NEXT(sigwait)(wanted, signal);
    if (!error)
        signal_was_accepted(*signal);
    return error;
}

STAND_IN(int, sigwaitinfo, const sigset_t *wanted, siginfo_t *info)
{
    int signal = NEXT(sigwaitinfo)(wanted, info);
    signal_was_accepted(signal);
    return signal;
}

STAND_IN(int, sigtimedwait, const sigset_t *wanted, siginfo_t *info, const struct timespec *limit)
{
    int signal = NEXT(sigtimedwait)(wanted, info, limit);
    signal_was_accepted(signal);
    return signal;
}

static void before_exit(int status)
{
    signals_let_death_come_first();
    keeper_finish_run(status);
}

STAND_IN(void, _exit, int status)
{
    before_exit(status);
    NEXT(_exit)(status);
}

STAND_IN(void, _Exit, int status)
{
    before_exit(status);
    NEXT(_Exit)(status);
}
