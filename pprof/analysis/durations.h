/* How long the single calls of one or more MPI nodes took. */
#ifndef PPROF_ANALYSIS_DURATIONS_H
#define PPROF_ANALYSIS_DURATIONS_H

#include "pprof/model/profile.h"

/* All zeros has no calls. */
struct durations {
    double calls; /* that finished */
    double shortest_s, longest_s;
    double ticks_per_second; /* of the buckets; that of the first call unless it is set */
    double buckets[DURATION_BUCKETS];
};

void durations_add(struct durations *durations, const struct mpi_call *call,
                   double ticks_per_second);

/* Both must have the same clock. */
void durations_merge(struct durations *durations, const struct durations *added);

/* The duration that this share of the calls stayed within, to the width of a bucket. */
double durations_quantile(const struct durations *durations, double share);

#endif
