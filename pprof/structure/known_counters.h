/* The counters of a run whose meaning is known. */
#ifndef PPROF_STRUCTURE_KNOWN_COUNTERS_H
#define PPROF_STRUCTURE_KNOWN_COUNTERS_H

#include "pprof/model/catalog.h"

/* Their numbers in the catalog, or NO_INDEX. */
struct known_counters {
    uint32_t instructions, cycles, cpu_time;
    uint32_t work; /* instructions, or else the first counter that is no clock */
};

struct known_counters known_counters_of(const struct catalog *catalog);

#endif
