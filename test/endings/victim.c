/* Does some known work, prints "ready", and then ends or hangs as its first argument says. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "prof.h"
#include "test/support/program.h"

static char **arguments;

static void say(const char *line)
{
    CHECK(write(STDOUT_FILENO, line, strlen(line)) > 0);
}

static void steps(int count)
{
    for (int step = 0; step < count; step++) {
        PROF_START("step");
        PROF_EVENT("residual", step);
        PROF_COUNT("cells", 3);
        PROF_STOP("step");
    }
}

static void hang(void)
{
    say("ready\n");
    for (;;)
        pause();
}

/* Writes a checkpoint before the last steps, so that a later one can be told from it. */
static void hang_after_dump(void)
{
    PROF_DUMP();
    steps(50);
    hang();
}

static void segfault(void)
{
    static int *volatile nowhere;
    *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

static void crash_by_abort(void)
{
    abort();
}

static void double_free(void)
{
    void *volatile block = malloc(5000), *volatile neighbour = malloc(5000);
    free(block);
    free(block); /* NOLINT(clang-analyzer-unix.Malloc) */
    free(neighbour);
}

static int descend(int depth)
{
    volatile char frame[4096];
    frame[0] = (char)depth;
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

static void overflow(void)
{
    exit(descend(0));
}

static void *crash_soon(void *unused)
{
    PROF_START("worker");
    segfault();
    return unused;
}

static void crash_in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, crash_soon, NULL);
    pthread_join(thread, NULL);
}

static void kill_self(void)
{
    raise(SIGKILL);
}

static void leave_at_once(void)
{
    _exit(7);
}

static void on_term(int signal, siginfo_t *info, void *context)
{
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    CHECK(context && signal == SIGTERM && info->si_pid == getppid());
    CHECK(sigismember(&mask, SIGUSR1) && sigismember(&mask, SIGTERM) &&
          !sigismember(&mask, SIGUSR2));
    say("handled\n");
    _exit(42);
}

static void own_handler(void)
{
    struct sigaction action = {.sa_sigaction = on_term, .sa_flags = SA_SIGINFO}, old;
    sigaddset(&action.sa_mask, SIGUSR1);
    CHECK(sigaction(SIGTERM, &action, &old) == 0 && old.sa_handler == SIG_DFL);
    CHECK(sigaction(SIGTERM, NULL, &old) == 0 && old.sa_sigaction == on_term);
    CHECK(signal(SIGINT, SIG_IGN) == SIG_DFL && signal(SIGINT, SIG_DFL) == SIG_IGN);
    hang_after_dump();
}

static volatile sig_atomic_t received;

static void count_signal(int signal)
{
    (void)signal;
    received++;
}

static void graceful(void)
{
    sigset_t term, none;
    sigemptyset(&none);
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, NULL);
    signal(SIGTERM, count_signal);
    for (int round = 1; round <= 8; round++) {
        raise(SIGTERM);
        sigsuspend(&none);
        CHECK(received == round);
    }
    PROF_STOP("inner");
    PROF_STOP("outer");
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    CHECK(context && info->si_code == SEGV_MAPERR && info->si_addr == NULL);
    say("handled\n");
    signal(number, SIG_DFL);
    raise(number);
}

static void handled_crash(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    segfault();
}

static void children(void)
{
    for (int round = 0; round < 3; round++) {
        pid_t child = fork();
        if (child == 0) {
            steps(1000);
            if (round == 0)
                exit(0);
            raise(round == 1 ? SIGTERM : SIGKILL);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child);
        CHECK(round == 0 ? status == 0 : WTERMSIG(status) == (round == 1 ? SIGTERM : SIGKILL));
    }
    CHECK(system("exit 3") == 3 << 8); /* NOLINT(cert-env33-c) */
    kill_self();
}

/* The child lives on, but must not make its dead parent seem to. */
static void outliving_child(void)
{
    int detached[2];
    CHECK(pipe(detached) == 0);
    if (fork() == 0) {
        close(detached[1]);
        CHECK(getchar() == EOF);
        _exit(0);
    }
    close(detached[1]);
    CHECK(read(detached[0], &(char){0}, 1) == 0);
    kill_self();
}

static void exec_again(void)
{
    execl(arguments[0], arguments[0], "finish", NULL);
}

static void finish(void)
{
    PROF_STOP("inner");
    PROF_STOP("outer");
}

static void finish_on_input(void)
{
    say("ready\n");
    CHECK(getchar() == EOF);
    steps(50);
    finish();
}

static void *work_on(void *unused)
{
    pause_for(0.1);
    steps(5);
    printf("flushed at exit\n");
    return unused;
}

static void *terminate_then_leave(void *unused)
{
    kill(getpid(), SIGTERM);
    pause_for(0.001);
    _exit(0);
    return unused;
}

static void exit_while_dying(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, terminate_then_leave, NULL);
    pthread_join(thread, NULL);
}

static void *terminate_on_input(void *input)
{
    CHECK(read(*(int *)input, &(char){0}, 1) == 1);
    return terminate_then_leave(NULL);
}

/* The signal goes to the main thread, which can run no handler while vfork holds it. */
static void exit_before_delivery(void)
{
    static int is_held[2];
    pthread_t thread;
    CHECK(pipe(is_held) == 0);
    pthread_create(&thread, NULL, terminate_on_input, is_held);
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    if (vfork() == 0) {
        CHECK(write(is_held[1], "", 1) == 1);
        pause_for(0.5);
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pthread_join(thread, NULL);
}

static void waits_for_signal(void)
{
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, NULL);
    say("ready\n");
    sigwait(&term, &(int){0});
    kill_self();
}

static sigjmp_buf after_fault;

static void jump_back(int signal)
{
    siglongjmp(after_fault, signal);
}

static void survived_fault(void)
{
    signal(SIGSEGV, jump_back);
    if (!sigsetjmp(after_fault, 1))
        segfault();
    PROF_START("later");
    pause_for(0.3);
    kill_self();
}

static void main_thread_exits(void)
{
    pthread_t thread;
    finish();
    pthread_create(&thread, NULL, work_on, NULL);
    pthread_exit(NULL);
}

static void many_names(int count)
{
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "name %d", i);
        PROF_START(name);
        PROF_STOP(name);
    }
}

static void grow_and_hang(void)
{
    many_names(60000);
    hang();
}

static void grow_on_input(void)
{
    say("ready\n");
    CHECK(getchar() == EOF);
    closefrom(3);
    many_names(60000);
    pause_for(0.3);
    finish();
}

static void without_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, 256});
    while (dup(STDIN_FILENO) >= 0)
        continue;
    many_names(3000);
    finish();
}

static void without_memory(void)
{
    long pages;
    FILE *status = fopen("/proc/self/statm", "r");
    CHECK(status && fscanf(status, "%ld", &pages) == 1); /* NOLINT(cert-err34-c) */
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)pages * 4096, limit.rlim_max});
    many_names(60000);
    finish();
}

static void *churn(void *seed)
{
    for (unsigned state = (unsigned)(size_t)seed;;) {
        char name[32];
        snprintf(name, sizeof name, "name %d", rand_r(&state) % 20000);
        PROF_START("round");
        PROF_START(name);
        steps(1);
        PROF_METADATA("last", name);
        PROF_STOP(name);
        PROF_STOP("round");
    }
    return NULL;
}

static void busy(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, churn, (void *)1);
    say("ready\n");
    churn(NULL);
}

static void *name_many(void *unused)
{
    many_names(300);
    pause_for(0.6);
    pause_for(0.6);
    return unused;
}

static void race_free(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, name_many, NULL);
    pthread_join(thread, NULL);
    finish();
}

static void tick(void)
{
    PROF_GROUP("chatter", "NOISE");
    say("ready\n");
    for (;;) {
        PROF_START("chatter");
        PROF_STOP("chatter");
        PROF_START("tick");
        pause_for(0.002);
        PROF_STOP("tick");
    }
}

int main(int argc, char **argv)
{
    const struct test_case cases[] = {
        CASE(hang),
        CASE(hang_after_dump),
        CASE(segfault),
        CASE(crash_by_abort),
        CASE(double_free),
        CASE(overflow),
        CASE(crash_in_thread),
        CASE(kill_self),
        CASE(leave_at_once),
        CASE(own_handler),
        CASE(graceful),
        CASE(handled_crash),
        CASE(children),
        CASE(outliving_child),
        CASE(exec_again),
        CASE(finish),
        CASE(finish_on_input),
        CASE(main_thread_exits),
        CASE(grow_and_hang),
        CASE(grow_on_input),
        CASE(without_memory),
        CASE(busy),
        CASE(exit_while_dying),
        CASE(exit_before_delivery),
        CASE(waits_for_signal),
        CASE(survived_fault),
        CASE(without_descriptors),
        CASE(race_free),
        CASE(tick),
    };
    arguments = argv;
    PROF_METADATA("mesh", "fine");
    PROF_START("outer");
    steps(100);
    PROF_START("inner");
    RUN_CASE(cases, argc > 1 ? argv[1] : NULL);
    return 0;
}
