/* Programs to be sampled. Those that plant times print what each part really took. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#include "prof.h"
#include "test/support/program.h"

#define PAGE 4096L
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noinline, no_icf, noclone))
#endif

static char **arguments;

static double cpu_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

static inline __attribute__((always_inline)) void compute(long steps)
{
    for (volatile long left = steps; left > 0; left--) /* the loop */
        continue;
}

#define BURNER(name)                                                                               \
    APART static double name(double seconds)                                                       \
    {                                                                                              \
        double start = cpu_seconds(), now;                                                         \
        do                                                                                         \
            compute(200000);                                                                       \
        while ((now = cpu_seconds()) < start + seconds);                                           \
        return now - start;                                                                        \
    }

BURNER(light)
BURNER(heavy)

APART static double through(int depth, double seconds)
{
    volatile double took = depth ? through(depth - 1, seconds) : heavy(seconds);
    return took;
}

static void shares(void)
{
    double light_s = light(0.1);
    PROF_START("solve");
    double heavy_s = through(3, 0.3); /* the call */
    PROF_STOP("solve");
    printf("light %f\nheavy %f\n", light_s, heavy_s);
}

/* Both kinds of step are much shorter than the time between two true readings of the CPU time. */
static void naps(void)
{
    double asleep = 0, awake = 0;
    for (int step = 0; step < 1000; step++) {
        double start = cpu_seconds();
        PROF_START("nap");
        pause_for(0.0001);
        PROF_STOP("nap");
        double woken = cpu_seconds();
        PROF_START("work");
        compute(50000);
        PROF_STOP("work");
        asleep += woken - start;
        awake += cpu_seconds() - woken;
    }
    printf("nap %f\nwork %f\n", asleep, awake);
}

static void longer(void)
{
    printf("heavy %f\n", heavy(0.9));
}

static void past_the_first_rate(void)
{
    printf("light %f\n", light(4));
    printf("heavy %f\n", heavy(1));
}

static void *untimed(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_NAME, "untimed");
    light(0.1);
    return unused;
}

static int timed(void *unused)
{
    PROF_START("work");
    heavy(0.1);
    PROF_STOP("work");
    return unused != NULL;
}

static void threads(void)
{
    pthread_t posix;
    thrd_t c11;
    CHECK(pthread_create(&posix, NULL, untimed, NULL) == 0);
    CHECK(thrd_create(&c11, timed, NULL) == thrd_success);
    CHECK(pthread_join(posix, NULL) == 0 && thrd_join(c11, NULL) == thrd_success);
}

static void *brief(void *took)
{
    *(double *)took += light(0.0005);
    return NULL;
}

static void brief_threads(void)
{
    double took = 0;
    for (int i = 0; i < 600; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, brief, &took) == 0 && pthread_join(thread, NULL) == 0);
    }
    printf("light %f\n", took);
}

static pthread_barrier_t gathering;

static void *gather(void *unused)
{
    pthread_barrier_wait(&gathering);
    pthread_barrier_wait(&gathering);
    return unused;
}

static void crowd(void)
{
    pthread_t crowd[200];
    pthread_barrier_init(&gathering, NULL, 201);
    for (int i = 0; i < 200; i++)
        CHECK(pthread_create(&crowd[i], NULL, gather, NULL) == 0);
    pthread_barrier_wait(&gathering);
    for (int i = 0; i < 150; i++)
        CHECK(open("/dev/null", O_RDONLY) >= 0);
    pthread_barrier_wait(&gathering);
    for (int i = 0; i < 200; i++)
        CHECK(pthread_join(crowd[i], NULL) == 0);
}

static void openmp(void)
{
#pragma omp parallel num_threads(3)
    light(0.05);
}

/* Its period is that of the samples, were they regular. */
static void periodic(void)
{
    for (double now, end = cpu_seconds() + 0.6; (now = cpu_seconds()) < end;) {
        static double (*const phases[])(double) = {light, heavy, heavy, heavy};
        phases[(long)(now * 2000) % 4](0);
    }
}

APART static void read_noise(double seconds)
{
    static char buffer[1 << 16];
    int file = open("/dev/urandom", O_RDONLY);
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end; compute(20000))
        CHECK(read(file, buffer, sizeof buffer) > 0);
}

static void in_kernel(void)
{
    read_noise(0.3);
    printf("light %f\n", light(0.1));
}

static void paused(void)
{
    light(0.05);
    PROF_PAUSE();
    heavy(0.05);
    PROF_RESUME();
    printf("light %f\n", 0.05 + light(0.05));
}

static void counted(void)
{
    for (int step = 0; step < 40; step++) {
        PROF_START("step");
        char *pages = mmap(NULL, 50 * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (int i = 0; i < 50; i++, compute(100000))
            pages[i * PAGE] = 1;
        PROF_STOP("step");
    }
}

static _Alignas(PAGE) char grid[300 * PAGE], halo[100 * PAGE];

APART static void touch(volatile char *start, size_t pages)
{
    madvise((void *)((size_t)start & -PAGE), (pages + 1) * PAGE, MADV_NOHUGEPAGE);
    for (size_t i = 1; i <= pages; i++)
        start[i * PAGE - 1] = 1;
}

static void *touch_stack(void *unused)
{
    char local[60 * PAGE];
    touch(local, 60);
    return unused;
}

static void objects(void)
{
    mallopt(M_MMAP_THRESHOLD, 64 * 1024);
    PROF_EVENT("pages", 300);
    touch(grid, 300);
    touch(halo, 100);
    char *first = malloc(500 * PAGE); /* first block */
    touch(first, 500);
    size_t place = (size_t)first;
    free(first);
    char *second = calloc(500, PAGE); /* second block */
    CHECK((size_t)second == place);
    touch(second, 200);
    char *grown = realloc(second, 900 * PAGE); /* grown block */
    touch(grown + 500 * PAGE, 400);
    touch(mmap(NULL, 70 * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 70); /* mapped */
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, touch_stack, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void many_faults(void)
{
    for (int round = 0; round < 100; round++) {
        char *pages = mmap(NULL, 1000 * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        touch(pages, 1000);
        munmap(pages, 1000 * PAGE);
    }
    for (int i = 0; i < 200000; i++)
        free(*(void *volatile *)&(void *){malloc(40000)});
}

static void *write_slowly(void *file)
{
    for (int i = 0; i < 400; i++) {
        compute(50000);
        CHECK(write(*(int *)file, "", 1) == 1);
    }
    return NULL;
}

static void waits(void)
{
    int ends[2], events = epoll_create1(0);
    pthread_t writer;
    CHECK(pipe(ends) == 0 && pthread_create(&writer, NULL, write_slowly, &ends[1]) == 0);
    for (int i = 0; i < 400; i++) {
        char byte;
        struct timespec brief = {0, 1000};
        errno = ENOTTY;
        compute(100000);
        CHECK(*(volatile int *)&errno == ENOTTY);
        CHECK(nanosleep(&brief, NULL) == 0 && read(ends[0], &byte, 1) == 1);
        CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, 1}) == 0);
        for (int quick = 0; quick < 100; quick++)
            CHECK(poll(NULL, 0, 0) == 0);
        CHECK(i % 20 ||
              (poll(NULL, 0, 1) == 0 && epoll_wait(events, &(struct epoll_event){0}, 1, 1) == 0));
    }
}

static volatile sig_atomic_t ticks, strays;

static void on_signal(int signal)
{
    *(signal == SIGPROF ? &ticks : &strays) += 1;
}

static void own_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    for (int number = 1; number < NSIG; number++)
        signal(number, on_signal);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    while (ticks < 5)
        light(0.02);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_BLOCK, &all, NULL);
    heavy(0.05);
    CHECK(strays == 0 && sigtimedwait(&all, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
    /* glibc tells the other threads of this with the signal that samples come by. */
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, untimed, NULL) == 0);
    for (int i = 0; i < 20; i++, compute(100000))
        CHECK(setgid(getgid()) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void spin(void)
{
    compute(40000000);
}

static void spin_in_handler(int signal)
{
    (void)signal;
    volatile char frame[2048] = {0};
    compute(40000000 + frame[0]);
}

static char *stack_with_guard(size_t size)
{
    char *pages = mmap(NULL, 4 * PAGE + size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(pages, 4 * PAGE, PROT_NONE) == 0);
    return pages + 4 * PAGE;
}

static void *on_small_stacks(void *unused)
{
    static ucontext_t coroutine, back;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack_with_guard(PAGE), .ss_size = 512};
    coroutine.uc_link = &back;
    makecontext(&coroutine, spin, 0);
    swapcontext(&back, &coroutine);

    stack_t seen, small = {.ss_sp = stack_with_guard(2 * PAGE), .ss_size = 2 * PAGE};
    CHECK(sigaltstack(&small, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = spin_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen) == 0);
    CHECK(seen.ss_sp == small.ss_sp && seen.ss_size == small.ss_size);
    return unused;
}

static void small_stacks(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, on_small_stacks, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void children(void)
{
    int status;
    if (fork() == 0) {
        threads();
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0 && system("true") == 0);
    /* This child outlives the exec below, and never runs our handlers for fork. */
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
        pause_for(0.3);
        syscall(SYS_exit_group, 0);
    }
    light(0.05);
    execl(arguments[0], arguments[0], "after_exec", (char *)NULL);
    CHECK(!"exec");
}

static void timers_in_raw_child(void)
{
    int status;
    naps();
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
        naps();
        syscall(SYS_exit_group, 0);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

static void after_exec(void)
{
    heavy(0.05);
}

static void closes_descriptors(void)
{
    closefrom(3);
    const int highest = 210;
    while (open("/dev/null", O_RDONLY) < highest)
        continue;
    pause_for(0.7);
    heavy(0.1);
    for (int file = 3; file < highest; file++)
        CHECK(fcntl(file, F_GETFD) >= 0);
}

static void killed(void)
{
    shares();
    fflush(stdout);
    raise(SIGKILL);
}

static void plug_ins(void)
{
    for (int i = 0; i < 20; i++) {
        void *library = dlopen(arguments[2 + i % 2], RTLD_NOW);
        CHECK(library);
        ((void (*)(void))dlsym(library, "enter"))();
        dlclose(library);
    }
}

int main(int count, char **words)
{
    static const struct test_case cases[] = {CASE(shares),
                                             CASE(longer),
                                             CASE(threads),
                                             CASE(brief_threads),
                                             CASE(crowd),
                                             CASE(openmp),
                                             CASE(periodic),
                                             CASE(in_kernel),
                                             CASE(paused),
                                             CASE(counted),
                                             CASE(objects),
                                             CASE(many_faults),
                                             CASE(waits),
                                             CASE(own_signals),
                                             CASE(small_stacks),
                                             CASE(children),
                                             CASE(after_exec),
                                             CASE(closes_descriptors),
                                             CASE(killed),
                                             CASE(plug_ins),
                                             CASE(naps),
                                             CASE(past_the_first_rate),
                                             CASE(timers_in_raw_child)};
    arguments = words;
    RUN_CASE(cases, count > 1 ? words[1] : NULL);
    return 0;
}
