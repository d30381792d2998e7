/* A rank's memory over time, in few points. Thinning keeps the peaks. */
#ifndef PPROF_HEAP_TIMELINE_H
#define PPROF_HEAP_TIMELINE_H

#include "pprof/heap/heap_run.h"

/* It holds until the next. */
struct heap_point {
    double time_s;
    struct heap_level level;
    uint64_t mapped_bytes, resident_bytes;
};

/* free() the items. */
struct timeline {
    LIST(struct heap_point) points;
};

#define FEWEST_POINTS 4

/* Plays the rank to its end. The last point is at the end of the process. */
struct timeline timeline_of(struct playing *playing, size_t most_points);

/* A stretch of time, cut into equal parts. */
struct time_grid {
    double from_s, to_s;
    size_t count;
};

/* For each period, its highest point, with the highest mapped and resident sizes; zeros after the
 * process has ended. This plays the rank too. */
void highest_in_periods(struct playing *playing, struct time_grid periods,
                        struct heap_point *highest);

#endif
