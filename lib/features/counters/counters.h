/* PAPI events and cpu_time, charged to the node that was current while they advanced. */
#ifndef FEATURES_COUNTERS_H
#define FEATURES_COUNTERS_H

#include "lib/core/features.h"

extern const struct feature counters_feature;

#endif
