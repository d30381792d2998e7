/* Ways of leaving a function other than by returning to its caller. */
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "counts.h"
#include "test/support/program.h"

static volatile long sink;
static sigjmp_buf recovery;

KEPT void leaf(void)
{
    sink++;
}

KEPT void jump_out(void)
{
    leaf();
    siglongjmp(recovery, 1);
}

KEPT void jump_from(int depth)
{
    if (depth > 0)
        jump_from(depth - 1);
    else
        jump_out();
    sink++;
}

static void long_jump(void)
{
    for (volatile int i = 0; i < 3; i++)
        if (sigsetjmp(recovery, 0) == 0)
            jump_from(1);
    printf("%f\n", pause_for(0.1));
    leaf();
}

int is_odd(long number);

KEPT int is_even(long number)
{
    sink++;
    return number == 0 ? 1 : is_odd(number - 1);
}

KEPT int is_odd(long number)
{
    sink++;
    return number == 0 ? 0 : is_even(number - 1);
}

static void tail_calls(void)
{
    CHECK(is_even(40001) == 0);
    leaf();
}

KEPT long descend(long depth)
{
    long below = depth > 1 ? descend(depth - 1) : 0;
    sink = below;
    return sink + 1;
}

static void deep(void)
{
    CHECK(descend(20000) == 20000);
    leaf();
}

static void clean_up(void *count)
{
    ++*(int *)count;
    leaf();
}

KEPT void end_thread(int by_exit)
{
    if (by_exit)
        pthread_exit(NULL);
    for (pthread_cancel(pthread_self());;)
        pause();
}

KEPT void *ending_thread(void *count)
{
    pthread_cleanup_push(clean_up, count);
    end_thread(*(int *)count == 0);
    pthread_cleanup_pop(0);
    return NULL;
}

static void thread_ends(void)
{
    int count = 0;
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, NULL, ending_thread, &count) == 0);
        CHECK(pthread_join(thread, &result) == 0 && result == (i ? PTHREAD_CANCELED : NULL));
    }
    CHECK(count == 2);
}

KEPT void handler(int number)
{
    leaf();
    if (number == SIGUSR2)
        siglongjmp(recovery, 1);
    sink++;
}

KEPT void interrupted(int number)
{
    raise(number);
    leaf();
    sink++;
}

/* A small one, above the frames that it interrupts. */
static void signal_stack(void)
{
    char stack[(8 << 10) + sysconf(_SC_MINSIGSTKSZ)];
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    interrupted(SIGUSR1);
    if (sigsetjmp(recovery, 1) == 0)
        interrupted(SIGUSR2);
    leaf();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static volatile long ticks;

KEPT void on_tick(int number)
{
    void *frames[8];
    backtrace(frames, 8); /* NOLINT(bugprone-signal-handler): storm() has loaded the unwinder */
    if (++ticks % 8 == 0 && number)
        siglongjmp(recovery, 1);
}

KEPT double mix(double a, long b)
{
    leaf();
    return a * 2 + (double)b;
}

KEPT void after_storm(void)
{
    sink += 3;
}

/* Signals land on every instruction of the profiler's, walk the stack there, and jump out. */
static void storm(void)
{
    on_tick(0);
    signal(SIGALRM, on_tick);
    if (sigsetjmp(recovery, 1) == 0)
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (long i = 0; ticks < 2000; i++)
        CHECK(mix((double)i, i) == 3.0 * (double)i);
    signal(SIGALRM, SIG_IGN);
    after_storm();
}

KEPT pid_t split(void)
{
    pid_t child = fork();
    leaf();
    return child;
}

static void forks(void)
{
    int status;
    if (split() == 0) {
        for (int i = 0; i < 300000; i++)
            leaf();
        exit(7);
    }
    CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 7);
}

static ucontext_t scheduler, contexts[2];

KEPT void yield(int who)
{
    swapcontext(&contexts[who], &scheduler);
    leaf();
    sink++;
}

KEPT void coroutine(int who)
{
    for (int i = 0; i < 3; i++)
        yield(who);
    sink++;
}

KEPT void resume(int who)
{
    swapcontext(&scheduler, &contexts[who]);
    sink++;
}

KEPT void *resume_elsewhere(void *unused)
{
    resume(1);
    return unused;
}

static void coroutines(void)
{
    const size_t size = 32 << 10;
    char *stacks = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int who = 0; who < 2; who++) {
        getcontext(&contexts[who]);
        contexts[who].uc_stack = (stack_t){.ss_sp = stacks + who * size, .ss_size = size};
        contexts[who].uc_link = &scheduler;
        makecontext(&contexts[who], (void (*)(void))coroutine, 1, who);
    }
    for (int turn = 0; turn < 7; turn++)
        resume(turn % 2);
    pthread_t thread;
    pthread_create(&thread, NULL, resume_elsewhere, NULL);
    pthread_join(thread, NULL);
    munmap(stacks, 2 * size);
    leaf();
}

static void print_name(void *address)
{
    Dl_info found;
    printf("%s ", dladdr(address, &found) && found.dli_sname ? found.dli_sname : "?");
}

KEPT void print_backtrace(void)
{
    void *frames[3];
    for (int i = 0, count = backtrace(frames, 3); i < count; i++)
        print_name(frames[i]);
}

KEPT void *own_caller(void)
{
    sink++;
    return __builtin_return_address(0);
}

KEPT void *passes_on_to_own_caller(void)
{
    sink++;
    return own_caller();
}

KEPT void *next_definition(const char *name)
{
    sink++;
    return dlsym(RTLD_NEXT, name);
}

KEPT void inner(void)
{
    print_backtrace();
    print_name(own_caller());
    print_name(passes_on_to_own_caller());
    print_name(next_definition("prof_start"));
}

KEPT void outer(void)
{
    inner();
    puts("");
    sink++;
}

int main(int argc, char **argv)
{
    const struct test_case cases[] = {CASE(long_jump),    CASE(tail_calls), CASE(deep),
                                      CASE(thread_ends),  CASE(storm),      CASE(forks),
                                      CASE(signal_stack), CASE(coroutines), CASE(outer)};
    RUN_CASE(cases, argc > 1 ? argv[1] : NULL);
    return 0;
}
