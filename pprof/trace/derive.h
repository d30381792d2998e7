/* The profile of a period of one process's trace. */
#ifndef PPROF_TRACE_DERIVE_H
#define PPROF_TRACE_DERIVE_H

#include "pprof/trace/index.h"
#include "pprof/trace/sums.h"

/* Replaces the values of the profile that the run has just read. `sums` are all zeros, or those
 * that an earlier call left for this process and period, which saves reading it again. Free them.
 */
void derive_profile(struct run *run, struct trace_index *index, const struct process_index *process,
                    struct period_of_trace period, struct process_sums *sums);

#endif
