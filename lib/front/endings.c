/* Part of the shared libprof alone: the C library's functions through which a program ends, or
 * hears that it should. They keep our signal handler out of its sight, and put that back in front
 * of any that it installs. */
#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

#include "lib/base/compiler.h"
#include "lib/output/keeper.h"
#include "lib/output/signals.h"

static void *find(void *_Atomic *known, const char *name)
{
    if (!*known)
        *known = dlsym(RTLD_NEXT, name);
    /* The C library comes before us, and its function is then the only one. */
    if (!*known)
        *known = dlsym(dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD), name);
    return *known;
}

/* Each is looked up at load time, since a signal handler may call them but not dlsym. */
#define STAND_IN(type, symbol, ...)                                                                \
    static void *_Atomic next_##symbol;                                                            \
    __attribute__((constructor)) static void find_##symbol(void)                                   \
    {                                                                                              \
        int saved_errno = errno;                                                                   \
        find(&next_##symbol, #symbol);                                                             \
        errno = saved_errno;                                                                       \
    }                                                                                              \
    type wrap_##symbol(__VA_ARGS__) __asm__(#symbol);                                              \
    type wrap_##symbol(__VA_ARGS__)

#define NEXT(symbol) ((__typeof__(&wrap_##symbol))find(&next_##symbol, #symbol))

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
