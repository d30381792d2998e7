/* What samples add to the evidence. */
#ifndef PPROF_ADVICE_SAMPLED_H
#define PPROF_ADVICE_SAMPLED_H

#include "pprof/advice/evidence.h"

struct hot_spot {
    const char *function;
    struct source_frame place; /* its costliest line */
    double excess_s;
};

/* The function in which the timer's slowest rank is furthest above its fastest. NULL without
 * samples; else it lies in the evidence's pool. */
const struct hot_spot *hot_spot_of(struct evidence *evidence, uint32_t timer);

#endif
