#include "lib/features/sample/interrupt.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/pages.h"

#define STACK_SIZE ((size_t)256 * 1024)
#define ROOM_FOR_HANDLERS ((size_t)12 * 1024)
#define USUAL_SIGNAL_FRAME ((size_t)4096)
/* If the queue of signals is full, the kernel sends SIGIO instead, which ends the process. */
#define FEWEST_PENDING_SIGNALS 1024

#if defined(__x86_64__) || defined(__aarch64__)
#define IS_SUPPORTED true
#else
#define IS_SUPPORTED false
#endif

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

/* As the kernel has it on x86-64 and AArch64. */
struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static struct kernel_action libraries;
static void (*take_sample)(const siginfo_t *, ucontext_t *);

/* Its functions stand in for those that the handler calls, and cannot be entered twice. */
extern void thread_sanitizer_start(void) __asm__("__tsan_init") __attribute__((weak));

/* A handler inherits this flag, which a starting JVM sets for a moment. Its return restores it. */
static void allow_unaligned_access(void)
{
#ifdef __x86_64__
    const unsigned long long alignment_check = 0x40000, flags = __builtin_ia32_readeflags_u64();
    if (flags & alignment_check)
        __builtin_ia32_writeeflags_u64(flags & ~alignment_check);
#endif
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    allow_unaligned_access();
    if (info->si_code == SI_TKILL) {
        libraries.handler(signal, info, context);
        return;
    }
    int saved_errno = errno;
    take_sample(info, context);
    errno = saved_errno;
}

const char *interrupt_install(void (*handler)(const siginfo_t *info, ucontext_t *context))
{
    struct rlimit pending;
    if (!IS_SUPPORTED)
        return "it needs an x86-64 or AArch64 processor";
    if (thread_sanitizer_start)
        return "the program runs under ThreadSanitizer";
    if (getrlimit(RLIMIT_SIGPENDING, &pending) == 0 && pending.rlim_cur < FEWEST_PENDING_SIGNALS)
        return "too few signals may be pending; raise `ulimit -i` to 1024 or more";
    if (syscall(SYS_rt_sigaction, SAMPLE_SIGNAL, NULL, &libraries, sizeof libraries.mask) != 0 ||
        !(libraries.flags & SA_SIGINFO) || (uintptr_t)libraries.handler <= (uintptr_t)SIG_IGN)
        return "the C library has not set up its signals for threads";
    take_sample = handler;
    struct kernel_action ours = {on_signal, libraries.flags | SA_ONSTACK | SA_RESTART,
                                 libraries.restorer, UINT64_MAX};
    return syscall(SYS_rt_sigaction, SAMPLE_SIGNAL, &ours, NULL, sizeof ours.mask) == 0
               ? NULL
               : "the system refuses its signal handler";
}

static int change_stack(const stack_t *wanted, stack_t *old)
{
    return (int)syscall(SYS_sigaltstack, wanted, old);
}

bool signal_stack_make(struct signal_stack *stack)
{
    size_t guard = (size_t)getpagesize();
    char *pages = pages_take(guard + STACK_SIZE);
    if (pages)
        syscall(SYS_mprotect, pages, guard, PROT_NONE);
    *stack = (struct signal_stack){
        .ours = {.ss_sp = pages ? pages + guard : NULL, .ss_size = STACK_SIZE}};
    return pages != NULL;
}

static bool needs_ours(const stack_t *stack)
{
    size_t frame = getauxval(AT_MINSIGSTKSZ);
    frame = frame > USUAL_SIGNAL_FRAME ? frame : USUAL_SIGNAL_FRAME;
    /* Any other flag means that the program switches stacks inside its handlers. */
    return stack->ss_flags & SS_DISABLE ||
           (stack->ss_flags == 0 && stack->ss_size < 2 * frame + ROOM_FOR_HANDLERS);
}

void signal_stack_install(struct signal_stack *stack, ucontext_t *context)
{
    stack_t present = context ? context->uc_stack : (stack_t){0};
    if (!context && change_stack(NULL, &present) != 0)
        return;
    if (present.ss_size == 0)
        present = (stack_t){.ss_flags = SS_DISABLE};
    if (stack->is_in_force || !needs_ours(&present))
        return;
    stack->programs = present;
    /* The return from a handler installs the stack that its context names. */
    if (context)
        context->uc_stack = stack->ours;
    stack->is_in_force = context || change_stack(&stack->ours, NULL) == 0;
}

bool signal_stack_remove(struct signal_stack *stack)
{
    stack_t present;
    bool is_there = change_stack(NULL, &present) == 0 && present.ss_sp == stack->ours.ss_sp;
    stack->is_in_force = is_there && change_stack(&stack->programs, NULL) != 0;
    return !stack->is_in_force;
}

int signal_stack_change(struct signal_stack *stack, const stack_t *wanted, stack_t *old)
{
    stack_t before;
    bool is_valid = wanted && (wanted->ss_flags & SS_DISABLE || wanted->ss_size >= 2048);
    bool stands_in = is_valid && needs_ours(wanted);
    if (change_stack(stands_in ? &stack->ours : wanted, &before) != 0)
        return -1;
    if (before.ss_sp == stack->ours.ss_sp) {
        int in_use = stack->programs.ss_size ? before.ss_flags & SS_ONSTACK : 0;
        before = stack->programs;
        before.ss_flags |= in_use;
    }
    if (stands_in)
        stack->programs =
            wanted->ss_flags & SS_DISABLE ? (stack_t){.ss_flags = SS_DISABLE} : *wanted;
    if (wanted)
        stack->is_in_force = stands_in;
    if (old)
        *old = before;
    return 0;
}
