#include "lib/features/sample/pacer.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/hash.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/timebase.h"
#include "lib/features/sample/interrupt.h"
#include "lib/features/sample/moments.h"
#include "lib/features/sample/scribe.h"

#define SHORTEST_PERIOD 10000
#define MOST_HALVINGS 10
#define HALVINGS_IN_A_LIMIT 4
/* What an interruption may add to a period. */
#define USUAL_DELAY 30000
/* A run of faults that takes longer may have had system calls in between. */
#define LONGEST_RUN_OF_FAULTS 8000000

unsigned pacer_halvings(void)
{
    uint64_t halvings =
        scribes_total_size() / (process_settings()->trace_limit / HALVINGS_IN_A_LIMIT);
    return halvings < MOST_HALVINGS ? (unsigned)halvings : MOST_HALVINGS;
}

static uint64_t mean_period(uint64_t cpu_time)
{
    unsigned hz = process_settings()->sample_hz;
    return (hz ? SECOND / hz : automatic_period(cpu_time)) << pacer_halvings();
}

/* As pthread_getcpuclockid makes it. */
static clockid_t cpu_clock_of(int thread)
{
    return (clockid_t)(~(unsigned)thread << 3 | 6);
}

static void set_timer(const struct pacer *pacer)
{
    struct timespec period = timespec_of(pacer->period);
    syscall(SYS_timer_settime, pacer->timer, 0, &(struct itimerspec){period, period}, NULL);
}

static int start_event(struct pacer *pacer, int thread)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = pacer->period};
    int error = perf_open(&pacer->event, attributes, thread, NULL, A_QUARTER);
    if (error || perf_interrupt(&pacer->event, thread, SAMPLE_SIGNAL))
        return error;
    error = errno;
    perf_close(&pacer->event);
    return error;
}

static bool start_timer(struct pacer *pacer, int thread)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = thread;
    pacer->has_timer = syscall(SYS_timer_create, cpu_clock_of(thread), &event, &pacer->timer) == 0;
    if (pacer->has_timer)
        set_timer(pacer);
    return pacer->has_timer;
}

bool pacer_start(struct pacer *pacer, int thread)
{
    *pacer = (struct pacer){.accounted = clock_nanoseconds(cpu_clock_of(thread))};
    uint64_t seed = hash_mix(clock_nanoseconds(CLOCK_MONOTONIC), (uint64_t)thread);
    /* A thread that lives for a part of a period is then sampled with that chance. */
    pacer->period = SHORTEST_PERIOD + random_below(seed, mean_period(pacer->accounted));
    int error = start_event(pacer, thread);
    if (!error || error == ESRCH)
        return !error;
    if (!start_timer(pacer, thread)) {
        if (errno != EINVAL)
            note("some threads are not sampled: perf events are refused (%s), and so are POSIX "
                 "timers (%s)",
                 strerror(error), strerror(errno));
    } else if (error == EMFILE) {
        note("there are too many threads for `ulimit -n`, so some are sampled with POSIX timers, "
             "which fire only at the kernel's ticks");
    } else {
        note("perf events are refused (%s; see /proc/sys/kernel/perf_event_paranoid), so sampling "
             "falls back to POSIX timers: they fire only at the kernel's ticks, often 250 in a "
             "second, and give no data addresses",
             strerror(error));
    }
    return pacer->has_timer;
}

void pacer_stop(struct pacer *pacer)
{
    perf_close(&pacer->event);
    if (pacer->has_timer && !process_is_forked_child())
        syscall(SYS_timer_delete, pacer->timer);
    pacer->has_timer = false;
}

bool pacer_has_rung(const struct pacer *pacer, const siginfo_t *info)
{
    return info->si_code == SI_TIMER ? pacer->has_timer : info->si_fd == pacer->event.descriptor;
}

static uint64_t unaccounted_at(const struct pacer *pacer, uint64_t now)
{
    return now > pacer->accounted ? now - pacer->accounted : 0;
}

struct elapsed pacer_go_on(struct pacer *pacer)
{
    uint64_t now = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID), mean = mean_period(now);
    uint64_t next_period = until_next_moment(clock_nanoseconds(CLOCK_REALTIME), mean);
    uint64_t total = unaccounted_at(pacer, now);
    uint64_t periods = pacer->has_timer || total < USUAL_DELAY
                           ? 1
                           : (total - USUAL_DELAY + pacer->period / 2) / pacer->period;
    struct elapsed elapsed = {.seen = periods > 1 ? total / periods : total,
                              .tick = timebase_wall_now()};
    elapsed.in_kernel = total - elapsed.seen;
    /* A POSIX timer is late because it waits for the kernel's tick, while the thread runs on. */
    if (!pacer->has_timer && total > periods * pacer->period)
        elapsed.late = total - periods * pacer->period;
    /* The first also stands for what will follow the last. */
    if (!pacer->has_rung && elapsed.seen < mean)
        elapsed.seen = mean;
    pacer->has_rung = true;
    pacer->accounted = pacer->last_look = now;
    pacer->period = next_period;
    if (pacer->has_timer)
        set_timer(pacer);
    else
        perf_set_period(&pacer->event, pacer->period);
    return elapsed;
}

struct elapsed pacer_after_faults(struct pacer *pacer)
{
    uint64_t now = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID), run = now - pacer->last_look;
    pacer->last_look = now;
    if (pacer->has_timer || run > LONGEST_RUN_OF_FAULTS)
        return (struct elapsed){0};
    uint64_t missed = unaccounted_at(pacer, now) / pacer->period, in_run = run / pacer->period + 1;
    in_run = missed < in_run ? missed : in_run;
    pacer->accounted += missed * pacer->period;
    return (struct elapsed){.seen = in_run * pacer->period,
                            .in_kernel = (missed - in_run) * pacer->period};
}
