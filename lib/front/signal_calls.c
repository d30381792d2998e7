/* Part of the shared libprof alone. These keep our signal handler out of the program's sight, and
 * put it back in front of any that the program installs. */
#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

#include "lib/base/compiler.h"
#include "lib/output/signals.h"

typedef int action_call(int signal, const struct sigaction *action, struct sigaction *old);
typedef sighandler_t handler_call(int signal, sighandler_t handler);

static struct next_call {
    const char *name;
    void *_Atomic function;
} next_sigaction = {.name = "sigaction"}, next_signal = {.name = "signal"},
  next_sysv_signal = {.name = "__sysv_signal"};

static void *find(struct next_call *next)
{
    if (!next->function)
        next->function = dlsym(RTLD_NEXT, next->name);
    /* The C library comes before us, and its function is then the only one. */
    if (!next->function)
        next->function = dlsym(dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD), next->name);
    return next->function;
}

/* Now, since a signal handler may call them but not dlsym. */
__attribute__((constructor)) static void find_all(void)
{
    int saved_errno = errno;
    find(&next_sigaction);
    find(&next_signal);
    find(&next_sysv_signal);
    dlerror();
    errno = saved_errno;
}

int wrap_sigaction(int signal, const struct sigaction *action,
                   struct sigaction *old) __asm__("sigaction");
int wrap_sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    action_call *next = (action_call *)find(&next_sigaction);
    struct signal_call call = signal_call_begins(signal);
    int result = next(signal, action, old);
    signal_call_ends(&call, signal, action && result == 0, result == 0 ? old : NULL);
    return result;
}

static sighandler_t set_handler(struct next_call *which, int signal, sighandler_t handler)
{
    handler_call *next = (handler_call *)find(which);
    struct signal_call call = signal_call_begins(signal);
    struct sigaction old = {.sa_handler = next(signal, handler)};
    signal_call_ends(&call, signal, old.sa_handler != SIG_ERR, &old);
    return old.sa_handler;
}

sighandler_t wrap_signal(int signal, sighandler_t handler) __asm__("signal");
sighandler_t wrap_signal(int signal, sighandler_t handler)
{
    return set_handler(&next_signal, signal, handler);
}

/* What `signal` stands for under a strict -std=c11. */
sighandler_t wrap_sysv_signal(int signal, sighandler_t handler) __asm__("__sysv_signal");
sighandler_t wrap_sysv_signal(int signal, sighandler_t handler)
{
    return set_handler(&next_sysv_signal, signal, handler);
}
