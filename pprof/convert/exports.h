/* The writers of traces. Each writes to the query's output, or fails with an error. */
#ifndef PPROF_CONVERT_EXPORTS_H
#define PPROF_CONVERT_EXPORTS_H

#include "pprof/convert/excerpt.h"

bool export_native(struct excerpt *excerpt);
bool export_otf2(struct excerpt *excerpt);
bool export_paraver(struct excerpt *excerpt);
bool export_perfetto(struct excerpt *excerpt);

#endif
