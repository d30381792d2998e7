/* The first pass over one rank's sample streams. */
#ifndef PPROF_SAMPLE_SCAN_H
#define PPROF_SAMPLE_SCAN_H

#include "pprof/sample/store.h"

struct scan_findings {
    const char *problem; /* as in "is damaged", or NULL */
    uint64_t losses[LOSS_COUNT];
};

/* Adds the rank's threads, in order, and fills the process's address space. */
struct scan_findings samples_scan(struct samples *samples, const struct profile *profile,
                                  struct sampled_process *process);

#endif
