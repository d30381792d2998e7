/* For whom a call has to wait. */
#ifndef PPROF_PREDICT_CAUSES_H
#define PPROF_PREDICT_CAUSES_H

#include "pprof/predict/traffic.h"

enum cause_state {
    CAUSE_NONE,
    CAUSE_KNOWN,
    CAUSE_PARTLY_KNOWN, /* more members of a collective may yet come */
    CAUSE_MISSING,      /* so far */
};

struct cause {
    enum cause_state state;
    struct instant ready; /* when all had come, and the transfer could start */
    uint64_t bytes;
};

/* The network decides which messages are eager. */
struct cause cause_of(const struct traffic_state *traffic, const struct visit *visit,
                      const struct need *need, const struct network *network);

/* Many an MPI moves data only while both sides are in a call. This is when the other side entered
 * the call that completes its part, if that was before the visit's measured end. */
struct cause attention_to(const struct traffic_state *traffic, const struct visit *visit,
                          const struct need *need);

#endif
