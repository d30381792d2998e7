/* The heap profile for other tools to draw. Each writes to the query's output, or fails with an
 * error. */
#ifndef PPROF_HEAP_PICTURES_H
#define PPROF_HEAP_PICTURES_H

#include "pprof/analysis/study.h"

/* One script with its data: a heat map of ranks by time, and ranks stacked by their main sites. */
bool export_heap_gnuplot(struct study *study);

/* The heat map, as a mesh for VisIt. */
bool export_heap_silo(struct study *study);

#endif
