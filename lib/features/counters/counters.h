/* PAPI events and cpu_time, charged to the node that was current while they advanced. */
#ifndef FEATURES_COUNTERS_H
#define FEATURES_COUNTERS_H

#include "lib/core/features.h"

extern const struct feature counters_feature;

/* For a signal handler that has not interrupted a step: the thread's totals as a step would record
 * them now. Returns a bit for each that could be read. */
uint32_t counters_peek(const struct thread *thread, int64_t *values);

#endif
