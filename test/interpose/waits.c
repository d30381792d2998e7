/* Threads that wait for each other. Cases print the seconds that they planted. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <threads.h>
#include <unistd.h>

#include <prof.h>

#include "test/interpose/asleep.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t barrier;
static mtx_t c11_mutex;
static cnd_t c11_condition;
static atomic_int stage;

static pthread_t spawn(void *(*run)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
    return thread;
}

static void await_stage(int wanted)
{
    while (stage < wanted)
        pause_for(0.001);
}

static void *delay_main(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    stage = 1;
    await_stage(2);
    keep_main_waiting("pthread_mutex_lock");
    pthread_mutex_unlock(&mutex);
    await_stage(3);
    keep_main_waiting("pthread_rwlock_rdlock");
    pthread_rwlock_unlock(&rwlock);
    await_stage(4);
    keep_main_waiting("pthread_cond_wait");
    pthread_cond_signal(&condition);
    await_stage(5);
    keep_main_waiting("pthread_barrier_wait");
    pthread_barrier_wait(&barrier);
    await_stage(6);
    keep_main_waiting("pthread_join");
    return unused;
}

static void planted(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread = spawn(delay_main);
    await_stage(1);
    PROF_START("outer");
    errno = EDOM;
    stage = 2;
    CHECK(pthread_mutex_lock(&mutex) == 0);
    stage = 3;
    CHECK(pthread_rwlock_rdlock(&rwlock) == 0);
    stage = 4;
    CHECK(pthread_cond_wait(&condition, &mutex) == 0);
    stage = 5;
    pthread_barrier_wait(&barrier);
    stage = 6;
    CHECK(pthread_join(thread, NULL) == 0 && errno == EDOM);
    PROF_STOP("outer");
}

static int delay_main_c11(void *unused)
{
    (void)unused;
    mtx_lock(&c11_mutex);
    stage = 1;
    await_stage(2);
    keep_main_waiting("mtx_lock");
    mtx_unlock(&c11_mutex);
    await_stage(3);
    keep_main_waiting("cnd_wait");
    cnd_signal(&c11_condition);
    await_stage(4);
    keep_main_waiting("thrd_join");
    return 7;
}

static void planted_c11(void)
{
    thrd_t thread;
    int value = 0;
    mtx_init(&c11_mutex, mtx_plain);
    cnd_init(&c11_condition);
    CHECK(thrd_create(&thread, delay_main_c11, NULL) == thrd_success);
    await_stage(1);
    stage = 2;
    CHECK(mtx_lock(&c11_mutex) == thrd_success);
    stage = 3;
    CHECK(cnd_wait(&c11_condition, &c11_mutex) == thrd_success);
    stage = 4;
    CHECK(thrd_join(thread, &value) == thrd_success && value == 7);
}

static void *die_holding(void *unused)
{
    pthread_mutex_lock(&mutex);
    return unused;
}

static void results(void)
{
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&mutex, &kind);
    CHECK(pthread_mutex_lock(&mutex) == 0);
    CHECK(pthread_mutex_lock(&mutex) == EDEADLK);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
    CHECK(pthread_rwlock_timedrdlock(&rwlock, &(struct timespec){0, -1}) == EINVAL);

    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&mutex, &kind);
    pthread_join(spawn(die_holding), NULL);
    CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD);
    pthread_mutex_unlock(&mutex);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
}

static void time_out(void)
{
    pthread_mutex_lock(&mutex);
    CHECK(pthread_cond_timedwait(&condition, &mutex, &(struct timespec){0}) == ETIMEDOUT);
    pthread_mutex_unlock(&mutex);
}

static void paused(void)
{
    time_out();
    PROF_PAUSE();
    time_out();
    PROF_RESUME();
    time_out();
}

static void clean_up(void *unused)
{
    (void)unused;
    pthread_mutex_unlock(&mutex);
    PROF_STOP("doomed");
    time_out();
}

static void *wait_for_ever(void *unused)
{
    pthread_mutex_lock(&mutex);
    PROF_START("doomed");
    pthread_cleanup_push(clean_up, NULL);
    while (stage == 0)
        pthread_cond_wait(&condition, &mutex);
    pthread_cleanup_pop(1);
    return unused;
}

static void cancelled(void)
{
    void *value;
    pthread_t thread = spawn(wait_for_ever);
    pthread_cancel(thread);
    CHECK(pthread_join(thread, &value) == 0 && value == PTHREAD_CANCELED);
}

static sigjmp_buf escape;

static void jump(int number)
{
    siglongjmp(escape, number);
}

static void *interrupt_main(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    await_stage(1);
    await_main_asleep();
    kill(getpid(), SIGUSR1);
    return unused;
}

static void wait_until_handled(void (*handler)(int))
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    pthread_barrier_init(&barrier, NULL, 2);
    spawn(interrupt_main);
    stage = 1;
    pthread_barrier_wait(&barrier);
}

static void jumps_out(void)
{
    if (!sigsetjmp(escape, 1))
        wait_until_handled(jump);
    time_out();
}

static void exits_in_handler(void)
{
    wait_until_handled(exit);
}

int main(int count, char **words)
{
    static const struct test_case cases[] = {
        CASE(planted),   CASE(planted_c11), CASE(results),          CASE(paused),
        CASE(cancelled), CASE(jumps_out),   CASE(exits_in_handler),
    };
    CHECK(count == 2);
    RUN_CASE(cases, words[1]);
}
