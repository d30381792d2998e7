/* Perfect balance: from each collective of all ranks to the next, every rank has the mean work. */
#ifndef PPROF_PREDICT_BALANCE_H
#define PPROF_PREDICT_BALANCE_H

#include "pprof/predict/pacer.h"
#include "pprof/predict/preview.h"

/* Reads the leading threads once more, and gives each thread's pace its stretches. */
void balance_paces(struct preview *preview, struct pace *paces, struct pool *pool);

#endif
