/* Stores in a run what its addresses mean, before a rebuild changes that. */
#ifndef PPROF_PACK_PACK_H
#define PPROF_PACK_PACK_H

#include "pprof/analysis/study.h"

bool report_pack(struct study *study);

/* Packs the run's symbols if that is due and possible. */
void pack_quietly(struct study *study);

#endif
