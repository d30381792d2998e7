/* Times waits for other threads. glibc's C11 functions do not pass through the pthread symbols. */
#include <errno.h>
#include <threads.h>

#include "lib/core/tracing.h"
#include "lib/interpose/creation.h"
#include "lib/interpose/origin.h"
#include "lib/interpose/timed_call.h"

#define ROBUST_MUTEX_KIND 16 /* a bit of glibc's __kind */

EXPORTED const bool times_threads SHARED(times_threads) = true;
const bool times_thread_creation = true;

#define FIRST(first, ...) first

/* The first argument is the thread or the object that is waited for. */
#define RETURN_TIMED_AS(action, waits, symbol, ...)                                                \
    struct timed_call call;                                                                        \
    timed_call_begin(&call, (waits) && is_programs_call(CALLER), CALL_WAITS, #symbol);             \
    int result = NEXT(symbol)(__VA_ARGS__);                                                        \
    if (call.is_timed && (result == 0 || (action) == THREAD_WAITED))                               \
        trace_thread_action(this_thread, action, (uint64_t)(FIRST(__VA_ARGS__, 0)));               \
    timed_call_end(&call);                                                                         \
    return result

#define RETURN_TIMED(symbol, ...) RETURN_TIMED_AS(THREAD_WAITED, true, symbol, __VA_ARGS__)
#define RETURN_JOINED(symbol, ...) RETURN_TIMED_AS(THREAD_JOINS, true, symbol, __VA_ARGS__)

enum attempt {
    ATTEMPT_ACQUIRED,
    ATTEMPT_BUSY,
    ATTEMPT_UNDECIDED, /* the real function has the answer */
};

_Static_assert(thrd_success == 0, "both kinds of lock return 0 when acquired");

#define RETURN_TIMED_IF_BUSY(try_lock, symbol, ...)                                                \
    enum attempt attempt = may_be_programs_call() ? (try_lock) : ATTEMPT_UNDECIDED;                \
    if (attempt == ATTEMPT_ACQUIRED)                                                               \
        return 0;                                                                                  \
    RETURN_TIMED_AS(THREAD_WAITED, attempt == ATTEMPT_BUSY, symbol, __VA_ARGS__)

/* A tool in front of us, such as ThreadSanitizer, must not see a lock taken twice. */
FIND_NEXT(pthread_mutex_trylock)
FIND_NEXT(pthread_rwlock_tryrdlock)
FIND_NEXT(pthread_rwlock_trywrlock)
FIND_NEXT(mtx_trylock)

static enum attempt outcome(int result, int busy)
{
    return result == 0 ? ATTEMPT_ACQUIRED : result == busy ? ATTEMPT_BUSY : ATTEMPT_UNDECIDED;
}

/* A robust mutex is only looked at: glibc's trylock leaves an unrecoverable one locked. */
static enum attempt try_mutex(pthread_mutex_t *mutex)
{
    if (__atomic_load_n(&mutex->__data.__kind, __ATOMIC_RELAXED) & ROBUST_MUTEX_KIND)
        return __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) ? ATTEMPT_BUSY
                                                                        : ATTEMPT_UNDECIDED;
    return outcome(NEXT_UNWRAPPED(pthread_mutex_trylock)(mutex), EBUSY);
}

static enum attempt try_reading(pthread_rwlock_t *lock)
{
    return outcome(NEXT_UNWRAPPED(pthread_rwlock_tryrdlock)(lock), EBUSY);
}

static enum attempt try_writing(pthread_rwlock_t *lock)
{
    return outcome(NEXT_UNWRAPPED(pthread_rwlock_trywrlock)(lock), EBUSY);
}

static enum attempt try_c11_mutex(mtx_t *mutex)
{
    return outcome(NEXT_UNWRAPPED(mtx_trylock)(mutex), thrd_busy);
}

static bool is_valid_deadline(clockid_t clock, const struct timespec *deadline)
{
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && deadline &&
           deadline->tv_nsec >= 0 && deadline->tv_nsec < 1000000000;
}

/* A wrong deadline may be an error even if the lock is free. */
#define BEFORE(clock, deadline, try_lock)                                                          \
    (is_valid_deadline(clock, deadline) ? (try_lock) : ATTEMPT_UNDECIDED)

INTERPOSE(int, pthread_join, pthread_t thread, void **value)
{
    RETURN_JOINED(pthread_join, thread, value);
}

INTERPOSE(int, pthread_timedjoin_np, pthread_t thread, void **value,
          const struct timespec *deadline)
{
    RETURN_JOINED(pthread_timedjoin_np, thread, value, deadline);
}

INTERPOSE(int, pthread_barrier_wait, pthread_barrier_t *barrier)
{
    RETURN_TIMED(pthread_barrier_wait, barrier);
}

INTERPOSE(int, pthread_cond_wait, pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    RETURN_TIMED(pthread_cond_wait, condition, mutex);
}

INTERPOSE(int, pthread_cond_timedwait, pthread_cond_t *condition, pthread_mutex_t *mutex,
          const struct timespec *deadline)
{
    RETURN_TIMED(pthread_cond_timedwait, condition, mutex, deadline);
}

/* Callers of the old version thus go straight to the C library. */
#ifdef __x86_64__
__asm__(".symver pthread_cond_wait, pthread_cond_wait@@@" CONDITION_VERSION);
__asm__(".symver pthread_cond_timedwait, pthread_cond_timedwait@@@" CONDITION_VERSION);
#endif

INTERPOSE(int, pthread_mutex_lock, pthread_mutex_t *mutex)
{
    RETURN_TIMED_IF_BUSY(try_mutex(mutex), pthread_mutex_lock, mutex);
}

INTERPOSE(int, pthread_mutex_timedlock, pthread_mutex_t *mutex, const struct timespec *deadline)
{
    RETURN_TIMED_IF_BUSY(BEFORE(CLOCK_REALTIME, deadline, try_mutex(mutex)),
                         pthread_mutex_timedlock, mutex, deadline);
}

INTERPOSE(int, pthread_rwlock_rdlock, pthread_rwlock_t *lock)
{
    RETURN_TIMED_IF_BUSY(try_reading(lock), pthread_rwlock_rdlock, lock);
}

INTERPOSE(int, pthread_rwlock_wrlock, pthread_rwlock_t *lock)
{
    RETURN_TIMED_IF_BUSY(try_writing(lock), pthread_rwlock_wrlock, lock);
}

INTERPOSE(int, pthread_rwlock_timedrdlock, pthread_rwlock_t *lock, const struct timespec *deadline)
{
    RETURN_TIMED_IF_BUSY(BEFORE(CLOCK_REALTIME, deadline, try_reading(lock)),
                         pthread_rwlock_timedrdlock, lock, deadline);
}

INTERPOSE(int, pthread_rwlock_timedwrlock, pthread_rwlock_t *lock, const struct timespec *deadline)
{
    RETURN_TIMED_IF_BUSY(BEFORE(CLOCK_REALTIME, deadline, try_writing(lock)),
                         pthread_rwlock_timedwrlock, lock, deadline);
}

/* C++ waits on a steady clock with these. */
#if __GLIBC_PREREQ(2, 30)
INTERPOSE(int, pthread_cond_clockwait, pthread_cond_t *condition, pthread_mutex_t *mutex,
          clockid_t clock, const struct timespec *deadline)
{
    RETURN_TIMED(pthread_cond_clockwait, condition, mutex, clock, deadline);
}

INTERPOSE(int, pthread_mutex_clocklock, pthread_mutex_t *mutex, clockid_t clock,
          const struct timespec *deadline)
{
    RETURN_TIMED_IF_BUSY(BEFORE(clock, deadline, try_mutex(mutex)), pthread_mutex_clocklock, mutex,
                         clock, deadline);
}

INTERPOSE(int, pthread_rwlock_clockrdlock, pthread_rwlock_t *lock, clockid_t clock,
          const struct timespec *deadline)
{
    RETURN_TIMED_IF_BUSY(BEFORE(clock, deadline, try_reading(lock)), pthread_rwlock_clockrdlock,
                         lock, clock, deadline);
}

INTERPOSE(int, pthread_rwlock_clockwrlock, pthread_rwlock_t *lock, clockid_t clock,
          const struct timespec *deadline)
{
    RETURN_TIMED_IF_BUSY(BEFORE(clock, deadline, try_writing(lock)), pthread_rwlock_clockwrlock,
                         lock, clock, deadline);
}
#endif

INTERPOSE(int, thrd_join, thrd_t thread, int *value)
{
    RETURN_JOINED(thrd_join, thread, value);
}

INTERPOSE(int, cnd_wait, cnd_t *condition, mtx_t *mutex)
{
    RETURN_TIMED(cnd_wait, condition, mutex);
}

INTERPOSE(int, cnd_timedwait, cnd_t *condition, mtx_t *mutex, const struct timespec *deadline)
{
    RETURN_TIMED(cnd_timedwait, condition, mutex, deadline);
}

INTERPOSE(int, mtx_lock, mtx_t *mutex)
{
    RETURN_TIMED_IF_BUSY(try_c11_mutex(mutex), mtx_lock, mutex);
}

INTERPOSE(int, mtx_timedlock, mtx_t *mutex, const struct timespec *deadline)
{
    RETURN_TIMED_IF_BUSY(BEFORE(CLOCK_REALTIME, deadline, try_c11_mutex(mutex)), mtx_timedlock,
                         mutex, deadline);
}
