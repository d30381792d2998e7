/* Tells what a replay had to do without. */
#ifndef PPROF_PREDICT_MISHAPS_H
#define PPROF_PREDICT_MISHAPS_H

#include "pprof/predict/traffic.h"

void mishaps_explain(const struct mishaps *mishaps, const struct preview *preview,
                     struct messages *messages);

#endif
