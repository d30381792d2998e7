/* Sums of point-to-point messages, and the grid that shows them. */
#ifndef PPROF_ANALYSIS_TRAFFIC_H
#define PPROF_ANALYSIS_TRAFFIC_H

#include "pprof/analysis/study.h"

void traffic_add(struct traffic *sum, const struct traffic *added);

/* Sends the sink a matrix of senders and receivers, with several ranks to a cell if need be. */
void traffic_draw_grid(struct study *study);

#endif
