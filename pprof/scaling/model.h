/* `pprof model`: a formula for the total and for each timer or allocation site. */
#ifndef PPROF_SCALING_MODEL_H
#define PPROF_SCALING_MODEL_H

#include "pprof/analysis/table.h"

/* The paths are those of the command line. False, with an error, if they make no model. */
bool model_report(const struct words *paths, const struct query *query, struct sink *sink,
                  struct messages *messages);

#endif
