/* Measured counters in iterations that only the samples show, so that nothing read them at the
 * iterations' ends. What a counter gains between two samples then tells its curve. */
#ifndef PPROF_FOLD_UNBOUNDED_H
#define PPROF_FOLD_UNBOUNDED_H

#include "pprof/fold/folding.h"

struct unbounded *unbounded_new(size_t counters);
void unbounded_free(struct unbounded *unbounded);

/* The instances follow each other without a gap. */
void unbounded_next_instance(struct unbounded *unbounded, bool is_folded);

/* A sample of the current instance, which has this row of progress or SIZE_MAX. */
void unbounded_add(struct unbounded *unbounded, const int64_t *counters, double position,
                   size_t row);

/* Replaces the progress and the gain in all instances, but for the program's own counters. */
void unbounded_finish(struct unbounded *unbounded, struct folding *folding, const bool *is_counted);

#endif
