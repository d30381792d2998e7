/* What a trace adds to the evidence. */
#ifndef PPROF_ADVICE_TRACED_H
#define PPROF_ADVICE_TRACED_H

#include "pprof/advice/evidence.h"

/* Replaces the estimated waits by measured ones, if the run has a whole trace. */
void evidence_add_waits(struct evidence *evidence);

/* The timer whose time on the critical path is furthest above its mean, or NO_INDEX. That shows an
 * imbalance that moves from rank to rank. */
uint32_t most_critical_timer(const struct evidence *evidence, double *excess_s);

#endif
