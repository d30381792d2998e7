#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <prof.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/support/program.h"

static void pair(const char *name)
{
    PROF_START(name);
    PROF_STOP(name);
}

static void planted(void)
{
    double outer = 0, inner = 0;
    for (int i = 0; i < 3; i++) {
        PROF_START("outer");
        outer += pause_for(0.01);
        PROF_START("inner");
        inner += pause_for(0.03);
        PROF_STOP("inner");
        PROF_STOP("outer");
    }
    pair("inner");
    printf("%.9f %.9f\n", outer, inner);
}

static double descend(int levels, double seconds)
{
    PROF_START("descend");
    double slept = seconds > 0 ? pause_for(seconds) : 0;
    if (levels > 1)
        slept += descend(levels - 1, seconds);
    PROF_STOP("descend");
    return slept;
}

static void recursion(void)
{
    printf("%.9f\n", descend(7, 0.01));
}

static void changing_buffer(void)
{
    char name[80];
    for (int i = 0; i < 30; i++) {
        snprintf(name, sizeof name, "a name that differs only after many equal bytes %d", i % 3);
        pair(name);
    }
    snprintf(name, sizeof name, "mixed");
    PROF_START("mixed");
    PROF_STOP(name);
    PROF_START(name);
    PROF_STOP("mixed");
    pair("");
    pair(NULL);
}

static void stop_without_start(void)
{
    PROF_START("around");
    for (int i = 0; i < 100; i++)
        PROF_STOP("never started"); /* in a loop */
    printf("%.9f\n", pause_for(0.02));
    PROF_STOP("around");
    pair("after");
}

static void overlap(void)
{
    double slept = 0;
    for (int i = 0; i < 2; i++) {
        PROF_START("A");
        PROF_START("B");
        slept += pause_for(0.01);
        PROF_STOP("A");
        pause_for(0.05);
        PROF_STOP("B");
    }
    printf("%.9f\n", slept);
    pair("after");
}

static void jump_over_stop(void)
{
    static jmp_buf target;
    PROF_START("around");
    if (!setjmp(target)) {
        PROF_START("skipped");
        printf("%.9f\n", pause_for(0.02));
        longjmp(target, 1);
    }
    PROF_STOP("around"); /* after the jump */
    pair("after");
}

static void open_at_exit(void)
{
    pair("after");
    PROF_START("around");
    PROF_START("left open");
    printf("%.9f\n", pause_for(0.02));
    fflush(stdout);
    exit(7);
}

static void numbered_pairs(int count)
{
    char name[32];
    for (int i = 0; i < count; i++) {
        snprintf(name, sizeof name, "name %d", i);
        pair(name);
    }
}

static void many_names(void)
{
    PROF_START("around");
    numbered_pairs(100000);
    PROF_STOP("around");
}

static void deep(void)
{
    descend(10000, 0);
}

static void too_deep(void)
{
    descend(20000, 0);
}

static void long_names(void)
{
    static char name[70001];
    memset(name, 'x', 4096);
    pair(name);
    memset(name, 'x', 70000);
    pair(name);
}

static pthread_key_t last_words;

static void say_last_words(void *unused)
{
    (void)unused;
    pair("last words");
}

static void *work_briefly(void *unused)
{
    pair("work");
    pthread_setspecific(last_words, &last_words);
    return unused;
}

static void short_threads(void)
{
    pair("main");
    pthread_key_create(&last_words, say_last_words);
    for (int i = 0; i < 1500; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, work_briefly, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static void *work_for_ever(void *started)
{
    pair("work");
    pthread_barrier_wait(started);
    for (;;)
        numbered_pairs(50);
    return NULL;
}

static void exit_while_threads_run(void)
{
    static pthread_barrier_t started;
    pthread_t thread;
    pthread_barrier_init(&started, NULL, 2);
    CHECK(pthread_create(&thread, NULL, work_for_ever, &started) == 0);
    pthread_barrier_wait(&started);
    pause_for(0.02);
}

static void decimal_comma(void)
{
    char text[16];
    CHECK(setlocale(LC_ALL, ""));
    snprintf(text, sizeof text, "%.1f", 1.5);
    CHECK(strcmp(text, "1,5") == 0);
    pair("timer");
}

static void leaves_state_alone(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
    numbered_pairs(3000);
    PROF_STOP("never started");
    CHECK(errno == EDOM && !fetestexcept(FE_ALL_EXCEPT));
}

static void forks(void)
{
    PROF_START("parent");
    pid_t child = fork();
    if (child == 0) {
        pair("child");
        exit(0);
    }
    waitpid(child, NULL, 0);
    PROF_STOP("parent");
}

static volatile sig_atomic_t signals;

static void on_signal(int number)
{
    (void)number;
    pair("handler");
    signals++;
}

static void timers_in_handler(void)
{
    pair("first");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    long rounds = 0;
    for (; signals < 2000; rounds++) {
        PROF_START("outer");
        pair("inner");
        PROF_STOP("outer");
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", rounds);
}

static void exit_now(int number)
{
    exit(number);
}

/* With counters on, nearly all the time goes by inside the profiler. */
static void exit_in_handler(void)
{
    pair("timer");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = exit_now}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 5000}}, NULL);
    for (;;)
        pair("timer");
}

static void out_of_memory(void)
{
    struct rlimit normal;
    getrlimit(RLIMIT_AS, &normal);
    PROF_START("around");
    setrlimit(RLIMIT_AS, &(struct rlimit){0, normal.rlim_max});
    numbered_pairs(50000);
    setrlimit(RLIMIT_AS, &normal);
    PROF_STOP("around");
    pair("after");
}

static void changes_folder(void)
{
    CHECK(chdir("/") == 0);
    pair("timer");
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(planted),
                                             CASE(exit_in_handler),
                                             CASE(recursion),
                                             CASE(changing_buffer),
                                             CASE(stop_without_start),
                                             CASE(overlap),
                                             CASE(jump_over_stop),
                                             CASE(open_at_exit),
                                             CASE(many_names),
                                             CASE(deep),
                                             CASE(too_deep),
                                             CASE(long_names),
                                             CASE(short_threads),
                                             CASE(exit_while_threads_run),
                                             CASE(decimal_comma),
                                             CASE(leaves_state_alone),
                                             CASE(forks),
                                             CASE(timers_in_handler),
                                             CASE(out_of_memory),
                                             CASE(changes_folder)};
    if (argc > 1)
        RUN_CASE(cases, argv[1]);
    return 0;
}
