/* Interrupts a thread after random amounts of its CPU time. */
#ifndef SAMPLE_PACER_H
#define SAMPLE_PACER_H

#include <signal.h>

#include "lib/base/perf_file.h"

/* Times are in nanoseconds of the thread's CPU time. */
struct pacer {
    struct perf_file event;
    bool has_timer; /* a POSIX one, in place of the event */
    int timer;
    uint64_t period;    /* that is running */
    uint64_t accounted; /* up to which samples stand for the time */
    uint64_t last_look;
    bool has_rung;
};

struct elapsed {
    uint64_t seen, in_kernel;
    uint64_t tick; /* at which the pacer looked, or 0 if it did not ring */
    uint64_t late; /* how long the period had been over then, if that is known */
};

/* Takes locks. Says so if it falls back to a POSIX timer, or fails. */
bool pacer_start(struct pacer *pacer, int thread);
void pacer_stop(struct pacer *pacer);

/* The rest are for the thread's handler. */
bool pacer_has_rung(const struct pacer *pacer, const siginfo_t *info);

/* Begins the next period, and returns the time that the sample stands for. */
struct elapsed pacer_go_on(struct pacer *pacer);

/* The event is silent if its period ends in the kernel. After a run of page faults, this gives the
 * periods that they have swallowed; mostly none. */
struct elapsed pacer_after_faults(struct pacer *pacer);

/* Of the rate, as the samples outgrow their bound. */
unsigned pacer_halvings(void);

#endif
