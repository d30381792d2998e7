/* How a replay treats the calls of a routine or timer, going by its name. */
#ifndef PPROF_PREDICT_MANNERS_H
#define PPROF_PREDICT_MANNERS_H

#include "pprof/model/catalog.h"
#include "pprof/predict/machine.h"

enum send_mode {
    SEND_STANDARD,
    SEND_SYNCHRONOUS,
    SEND_BUFFERED,
};

struct manners {
    uint8_t send_mode;
    uint8_t family;      /* if it turns out to be collective */
    bool is_immediate;   /* it waits for no send, even where the trace has no request */
    bool polls, probes;  /* MPI_Iprobe does both */
    bool closes_epoch;   /* it waits for the rank's one-sided operations */
    bool is_collective;  /* although a trace does not say over whom */
    bool keeps_its_time; /* neither processor nor network decides it, as with I/O */
    bool awaits_threads;
};

struct manners manners_of(const struct name *name);

#endif
