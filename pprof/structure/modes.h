/* The kinds among the instances of one loop, timer or cluster: plain steps, say, and rebuilds. */
#ifndef PPROF_STRUCTURE_MODES_H
#define PPROF_STRUCTURE_MODES_H

#include "pprof/analysis/spread.h"
#include "pprof/structure/density.h"
#include "pprof/structure/meter.h"
#include "pprof/util/statistics.h"

#define NO_MODE 0

struct mode {
    struct series ns;
    struct usual_range usual;
};

/* Set `work` to the counter that tells modes apart beside their duration, or NO_INDEX. */
struct modes {
    uint32_t work;
    struct spread ns; /* of all instances */
    LIST(struct point) kept;
    struct density density;
    LIST(struct mode) found; /* mode 1 first, which is the most frequent */
};

void modes_add(struct modes *modes, double ns, const double *gained);

/* Call once all are added. */
void modes_find(struct modes *modes);

/* NO_MODE for an outlier: one that belongs to no mode, or lies far from its mode's median. */
uint32_t mode_of(const struct modes *modes, double ns, const double *gained);

/* The number of instances in a mode, without its outliers. An estimate where there are many. */
uint64_t mode_size(const struct modes *modes, uint32_t mode);
void modes_free(struct modes *modes);

#endif
