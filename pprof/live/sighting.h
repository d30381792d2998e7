/* The freshest profile of each rank: from its image, else its agent, else the run's folder. */
#ifndef PPROF_LIVE_SIGHTING_H
#define PPROF_LIVE_SIGHTING_H

#include "lib/base/host_load.h"
#include "pprof/analysis/study.h"

struct sighting {
    const struct profile *profile;
    bool is_fresh;         /* taken just now */
    struct host_load load; /* if fresh */
};

/* Visits each selected rank once, in no order. Warns of running ranks that are not fresh. */
void sight_ranks(struct study *study, void (*visit)(void *context, const struct sighting *sighting),
                 void *context);

#endif
