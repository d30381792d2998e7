/* What a trace's sends show of the limit up to which they did not wait for their receives. */
#ifndef PPROF_PREDICT_EAGER_H
#define PPROF_PREDICT_EAGER_H

#include "pprof/trace/event.h"

/* A shorter delay may be noise. */
#define SHORTEST_STALL_NS 20000

/* Where the trace allows it. No MPI makes a message as short as the second wait. */
#define USUAL_EAGER_LIMIT 32768
#define LEAST_EAGER_LIMIT 256

/* All zeros is none. The order in which it is gathered makes no difference. */
struct eager_evidence {
    uint64_t longest_eager;    /* message whose send ended before its receive began */
    uint64_t shortest_waiting; /* whose send waited for that; or 0 */
};

/* The measured times of a standard send: of the call that completed it, and of its receive. */
struct send_times {
    trace_time enter, exit, receive_begun;
};

/* Only a call with nothing else to wait for shows that its send waited. */
static inline void eager_evidence_add(struct eager_evidence *evidence, uint64_t bytes,
                                      struct send_times times, bool is_sole_need)
{
    if (times.receive_begun > times.exit) {
        if (bytes > evidence->longest_eager)
            evidence->longest_eager = bytes;
    } else if (is_sole_need && bytes > LEAST_EAGER_LIMIT &&
               times.receive_begun - times.enter > SHORTEST_STALL_NS) {
        if (!evidence->shortest_waiting || bytes < evidence->shortest_waiting)
            evidence->shortest_waiting = bytes;
    }
}

static inline uint64_t eager_limit_from(const struct eager_evidence *evidence)
{
    uint64_t limit = USUAL_EAGER_LIMIT;
    if (evidence->shortest_waiting && evidence->shortest_waiting <= limit)
        limit = evidence->shortest_waiting - 1;
    return evidence->longest_eager > limit ? evidence->longest_eager : limit;
}

#endif
