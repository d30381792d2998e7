/* Moves clocks forward until nothing arrives before it has left. A clock jumps at an arrival that
 * is too early, keeps that lead for a while, and then gives it back by running 0.1% slow. */
#ifndef PPROF_REPLAY_AMORTISE_H
#define PPROF_REPLAY_AMORTISE_H

#include "pprof/replay/replay.h"

/* A departure or an arrival, in uncorrected time. */
struct passage {
    trace_time time;
    uint32_t clock;
};

struct amortised_clock {
    LIST(struct time_knot) knots;
    size_t next; /* its first arrival that is still to do */
    bool is_waiting;
};

struct amortiser {
    struct amortised_clock *clocks;
    size_t clock_count;
    trace_time hold;
    LIST(struct arrival) arrivals;
    trace_time largest_shift;
};

struct amortiser amortiser_new(size_t clock_count, trace_time hold);
void amortiser_free(struct amortiser *amortiser);

/* None of the arrivals may precede any of the departures. */
void amortiser_require(struct amortiser *amortiser, const struct passage *departures,
                       size_t departure_count, const struct passage *arrivals,
                       size_t arrival_count);

/* Call when all arrivals before that time are known; at last with END_OF_TIME. */
void amortiser_advance(struct amortiser *amortiser, trace_time known_until);

#endif
