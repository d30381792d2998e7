/* Which timers --group keeps. */
#ifndef PPROF_ANALYSIS_GROUP_FILTER_H
#define PPROF_ANALYSIS_GROUP_FILTER_H

#include "pprof/analysis/study.h"

bool group_filter_keeps(const struct study *study, uint32_t name);

/* Warns of each listed group that no timer is in. Call once the ranks have been read. */
void group_filter_check(struct study *study);

#endif
