/* Runs all threads through their steps on the new machine, in the order of predicted time. */
#ifndef PPROF_PREDICT_SIMULATION_H
#define PPROF_PREDICT_SIMULATION_H

#include "pprof/predict/costing.h"
#include "pprof/predict/recorder.h"

/* In predicted nanoseconds. */
struct thread_result {
    double end, mpi, stalls;
};

/* `paces` and `results` have a place for each thread. The recorder may be NULL. */
void simulate(struct preview *preview, struct costing *costing, const struct pace *paces,
              struct recorder *recorder, struct thread_result *results);

#endif
