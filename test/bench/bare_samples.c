/* Preloaded, it interrupts the main thread as --sample does, and records nothing. */
#include <signal.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/perf_file.h"
#include "lib/features/sample/moments.h"

static struct perf_file event;

static uint64_t next_period(void)
{
    uint64_t mean = automatic_period(clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID));
    return until_next_moment(clock_nanoseconds(CLOCK_REALTIME), mean);
}

static void on_signal(int signal)
{
    (void)signal;
    perf_acknowledge(event.descriptor);
    perf_set_period(&event, next_period());
}

__attribute__((constructor)) static void start(void)
{
    struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = next_period()};
    sigaction(SIGRTMAX, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    if (perf_open(&event, clock, 0, NULL, A_QUARTER) || !perf_interrupt(&event, getpid(), SIGRTMAX))
        _exit(1);
}
