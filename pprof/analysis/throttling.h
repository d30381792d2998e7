/* Automatic timers that were switched off while the program ran, so that their numbers are short.
 */
#ifndef PPROF_ANALYSIS_THROTTLING_H
#define PPROF_ANALYSIS_THROTTLING_H

#include "pprof/analysis/study.h"

/* If the first rank has automatic timers, reads all ranks, so that each row can be marked. */
void throttling_find(struct study *study);

/* For a report on several runs. */
void throttling_join(struct throttling *all, const struct throttling *added);

/* For a part of the study. */
void throttling_encode(const struct throttling *throttling, struct buffer *out);
void throttling_take(struct throttling *throttling, struct cursor *in);

void warn_about_throttling(struct study *study);

#endif
