#include "lib/output/signals.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "lib/base/signal_mask.h"
#include "lib/base/signal_names.h"
#include "lib/core/jvm.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/format/format.h"
#include "lib/output/keeper.h"

#define SIGNAL_LIMIT 32
/* A signal that the program survives this often is part of its work. */
#define MOST_HANDLED 4
/* A launcher kills all ranks as soon as one has died, so each leaves the others time to write. */
#define LINGER_MS 300
#define LONGEST_DEATH_MS 6000
#define OVERFLOW_STACK_SIZE ((size_t)1024 * 1024)

/* The C library's own. Ours, and those of UCX and the sanitizers, stand in front of sigaction. */
int libc_sigaction(int signal, const struct sigaction *action,
                   struct sigaction *old) __asm__("__sigaction");

static struct {
    struct sigaction programs;
    unsigned times_handled;
    bool was_armed;
} signals[SIGNAL_LIMIT];
static _Atomic bool is_watching, is_locked;
static _Thread_local bool is_in_call __attribute__((tls_model("initial-exec")));

/* Only with all signals blocked. */
static void lock(void)
{
    while (atomic_exchange(&is_locked, true))
        sched_yield();
}

static void unlock(void)
{
    is_locked = false;
}

static void on_signal(int signal, siginfo_t *info, void *context);

static bool is_ours(const struct sigaction *action)
{
    return action->sa_sigaction == on_signal;
}

static struct sigaction action_of(int signal)
{
    struct sigaction action = {.sa_handler = SIG_IGN};
    libc_sigaction(signal, NULL, &action);
    return action;
}

/* With the others, a handler means that the program has a use for them. */
static bool often_ends_despite_handler(int signal)
{
    return signal == SIGTERM || signal == SIGINT || signal == SIGXCPU ||
           (signal_is_crash(signal) && signal != SIGTRAP && signal != SIGSYS);
}

/* A healthy JVM faults all the time. One that crashes goes on to abort, which we do see. */
static bool is_for_jvm(int signal, const struct sigaction *action)
{
    return signal_is_crash(signal) && signal != SIGABRT &&
           jvm_has_code_at((const void *)action->sa_handler);
}

static void arm(int signal)
{
    struct sigaction action = action_of(signal);
    if (!is_watching || is_ours(&action) || action.sa_handler == SIG_IGN ||
        (action.sa_handler != SIG_DFL &&
         (!often_ends_despite_handler(signal) || signals[signal].times_handled >= MOST_HANDLED ||
          is_for_jvm(signal, &action))))
        return;
    signals[signal].programs = action;
    signals[signal].was_armed = true;
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | (action.sa_flags & (SA_RESTART | SA_ONSTACK)) |
                      (signal_is_crash(signal) ? SA_ONSTACK : 0);
    sigfillset(&action.sa_mask);
    libc_sigaction(signal, &action, NULL);
}

/* siginterrupt changes the flag on ours, unseen. */
static struct sigaction action_behind(int signal, const struct sigaction *ours)
{
    struct sigaction action = signals[signal].programs;
    action.sa_flags = (action.sa_flags & ~SA_RESTART) | (ours->sa_flags & SA_RESTART);
    return action;
}

static void disarm(int signal)
{
    struct sigaction action = action_of(signal);
    if (!is_ours(&action))
        return;
    action = action_behind(signal, &action);
    libc_sigaction(signal, &action, NULL);
}

static void record(int signal, bool is_deadly)
{
    struct process_record *process = &database()->process;
    if (process->status != STATUS_RUNNING)
        return;
    keeper_note_fault();
    process->code = signal;
    database()->clock.last_beat = timebase_wall_now();
    if (is_deadly)
        atomic_compare_exchange_strong(&process->status, &(int){STATUS_RUNNING}, STATUS_SIGNALLED);
}

static bool recurs_on_return(int signal, const siginfo_t *info)
{
    return info && info->si_code > 0 && info->si_code != SI_KERNEL &&
           (signal == SIGSEGV || signal == SIGILL || signal == SIGFPE ||
            (signal == SIGBUS && info->si_code != BUS_MCEERR_AO));
}

static void send_again(int signal, siginfo_t *info)
{
    if (!info || syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), signal, info) != 0)
        raise(signal);
}

/* Inside ours, since the signal may be unblocked only for the duration of a sigsuspend. An
 * alternate stack may have no room for both. */
static void let_handler_run(int signal, const ucontext_t *context, struct sigaction handler)
{
    sigset_t mask = context->uc_sigmask;
    sigdelset(&mask, signal);
    restore_signals(&mask);
    block_signals();
    if (process_is_forked_child())
        return;
    lock();
    struct sigaction action = action_of(signal);
    if (action.sa_handler == handler.sa_handler || action.sa_handler == SIG_DFL)
        arm(signal);
    unlock();
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    bool is_child = process_is_forked_child();
    sigset_t mask = block_signals();
    struct sigaction installed = action_of(signal), programs = signals[signal].programs;
    /* A library that went round our sigaction has our handler as the old one, and may call it. */
    bool is_delivered = is_ours(&installed) || installed.sa_handler == programs.sa_handler;
    bool is_deadly = is_delivered && programs.sa_handler == SIG_DFL;
    if (is_ours(&installed) && !(installed.sa_flags & SA_SIGINFO))
        info = context = NULL;

    if (!is_child && is_watching && (is_deadly || signals[signal].times_handled++ < MOST_HANDLED)) {
        record(signal, is_deadly);
        keeper_force_checkpoint();
        if (is_deadly && !signal_is_crash(signal) && database()->process.ranks > 1)
            sleep_milliseconds(LINGER_MS);
    }
    if (is_delivered) {
        if (!is_child && !is_in_call)
            lock();
        disarm(signal);
        if (!is_child && !is_in_call)
            unlock();
        if (!recurs_on_return(signal, info))
            send_again(signal, info);
        if (context && is_deadly)
            sigdelset(&((ucontext_t *)context)->uc_sigmask, signal);
        else if (context && !signal_is_crash(signal) && !(programs.sa_flags & SA_ONSTACK))
            let_handler_run(signal, context, programs);
    }
    restore_signals(&mask);
    errno = saved_errno;
    if (is_delivered || programs.sa_handler == SIG_DFL)
        return;
    if (programs.sa_flags & SA_SIGINFO)
        programs.sa_sigaction(signal, info, context);
    else
        programs.sa_handler(signal);
}

/* Without one, no handler can run after a stack overflow. */
static void provide_overflow_stack(void)
{
    stack_t stack;
    if (syscall(SYS_gettid) != getpid() || sigaltstack(NULL, &stack) != 0 ||
        !(stack.ss_flags & SS_DISABLE))
        return;
    stack = (stack_t){.ss_size = OVERFLOW_STACK_SIZE};
    stack.ss_sp = mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack.ss_sp != MAP_FAILED)
        sigaltstack(&stack, NULL);
}

void signals_set_watched(bool watched)
{
    /* The kernel spares process 1 the default actions. */
    watched = watched && getpid() != 1;
    if (watched)
        provide_overflow_stack();
    sigset_t mask = block_signals();
    lock();
    is_watching = watched;
    for (int signal = 1; signal < SIGNAL_LIMIT; signal++) {
        if (!signal_is_fatal(signal))
            continue;
        if (!watched)
            disarm(signal);
        else if (!signals[signal].was_armed || action_of(signal).sa_handler == SIG_DFL)
            arm(signal);
    }
    unlock();
    restore_signals(&mask);
}

/* After vfork the child shares our table, so it only reads it. */
struct signal_call signal_call_begins(int signal)
{
    struct signal_call call = {0};
    jvm_note_thread();
    if (is_watching && signal_is_fatal(signal) && !is_in_call && !process_is_forked_child()) {
        call = (struct signal_call){true, block_signals()};
        lock();
        is_in_call = true;
    }
    return call;
}

void signal_call_ends(const struct signal_call *call, int signal, bool was_set,
                      struct sigaction *old)
{
    if (old && is_ours(old) && signal_is_fatal(signal))
        *old = action_behind(signal, old);
    if (!call->holds_lock)
        return;
    int saved_errno = errno;
    if (was_set)
        arm(signal);
    is_in_call = false;
    unlock();
    restore_signals(&call->mask);
    errno = saved_errno;
}

void signal_was_accepted(int signal)
{
    if (!is_watching || signal_is_crash(signal) || !often_ends_despite_handler(signal) ||
        process_is_forked_child() || signals[signal].times_handled++ >= MOST_HANDLED)
        return;
    int saved_errno = errno;
    record(signal, false);
    keeper_force_checkpoint();
    errno = saved_errno;
}

void signals_let_death_come_first(void)
{
    if (!is_watching || process_is_forked_child())
        return;
    /* A change of mask makes this thread take a signal that still waits for another to run. */
    sigset_t mask = block_signals();
    restore_signals(&mask);
    if (database()->process.status == STATUS_SIGNALLED)
        sleep_milliseconds(LONGEST_DEATH_MS);
}
