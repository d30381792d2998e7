/* Writes a trace's events again, at their predicted times. */
#ifndef PPROF_PREDICT_RECORDER_H
#define PPROF_PREDICT_RECORDER_H

#include "pprof/convert/native_copy.h"
#include "pprof/predict/network.h"
#include "pprof/predict/script.h"

/* `renames_hosts` if the network's are not the measured ones. */
struct recorder *recorder_open(struct native_copy *copy, const struct network *network,
                               bool renames_hosts, const struct pace *paces);

/* Each thread's steps must come in order. */
void recorder_take(struct recorder *recorder, uint32_t thread, const struct step *step,
                   double enter, double exit);
void recorder_close(struct recorder *recorder);

#endif
