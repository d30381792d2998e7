/* Source files with the sampled time beside their lines, for people. */
#ifndef PPROF_SAMPLE_LISTING_H
#define PPROF_SAMPLE_LISTING_H

#include "pprof/sample/code_sums.h"
#include "pprof/sample/sources.h"

/* Shows the surroundings of the lines that matter, costliest file first. The sums are by line. */
void list_sources_with_samples(struct study *study, const struct code_sums *sums,
                               struct sources *sources);

#endif
