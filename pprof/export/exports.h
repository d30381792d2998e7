/* The writers of other tools' formats. Each writes to the query's output, or fails with an error.
 */
#ifndef PPROF_EXPORT_EXPORTS_H
#define PPROF_EXPORT_EXPORTS_H

#include "pprof/analysis/study.h"

bool export_tau(struct study *study);
bool export_folded(struct study *study);
bool export_callgrind(struct study *study);

#endif
