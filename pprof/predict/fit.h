/* The machine that best explains a trace's own calls. A call is taken to end when it has had the
 * time that such calls need for themselves, and each transfer has had its time since it could
 * start. Either time is the mean of all that are alike, without those that stalled. */
#ifndef PPROF_PREDICT_FIT_H
#define PPROF_PREDICT_FIT_H

#include "pprof/predict/causes.h"

struct estimate {
    double cost;
    double slack; /* a call that took this much longer has stalled */
};

struct fit {
    struct network network;
    bool has_messages[REACH_COUNT];
    double slack[REACH_COUNT][LENGTH_CLASSES];
    struct ledger estimates; /* of calls and collectives */
    bool has_times;          /* or else only the placement and the eager limits mean anything */
};

/* With the measured placement, the usual eager limits, and no times. */
void fit_open(struct fit *fit, const struct preview *preview);
void fit_free(struct fit *fit);

/* Reads the trace for the times and the eager limits. Call it once at most. */
void fit_to_trace(struct fit *fit, struct preview *preview);

/* From the evidence of any replay. Returns whether a limit has changed. */
bool fit_eager_limits(struct fit *fit, const struct eager_evidence evidence[REACH_COUNT]);

struct estimate fit_own_time(const struct fit *fit, const struct visit *visit);

/* For a need whose cause is known, in whole or in part. */
struct estimate fit_transfer(const struct fit *fit, const struct traffic_state *traffic,
                             const struct need *need, const struct cause *cause);

#endif
