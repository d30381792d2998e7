/* A thread's events as steps: the places where it may have to wait, and the work between them. */
#ifndef PPROF_PREDICT_SCRIPT_H
#define PPROF_PREDICT_SCRIPT_H

#include "pprof/predict/pacer.h"
#include "pprof/predict/preview.h"

/* An operation. Unlike its event, a post knows which message it will get. */
struct action {
    struct channel channel; /* a collective has its root as the peer, and a party's number */
    uint64_t request;
    uint64_t bytes;
    uint8_t kind, shape; /* as in an event */
    bool is_cancelled;
    bool fetches;       /* a one-sided operation that needs an answer */
    bool is_unresolved; /* a post whose receive is still to be read */
};

enum step_kind {
    STEP_CALL,   /* of MPI, or a series of polls up to the one that succeeded */
    STEP_PROBE,  /* its one action is the receive or post that follows it */
    STEP_SIGNAL, /* a moment that other threads of the process may wait for */
    STEP_WAIT,   /* for those threads */
    STEP_END,    /* of the thread, or of the span */
};

struct step {
    trace_time enter, exit; /* measured */
    double work;            /* predicted time since the step before */
    uint64_t first_event, end_event;
    const struct action *actions;
    uint32_t action_count;
    uint32_t node;
    enum step_kind kind;
};

/* Until the preview is done, reading adds to it. */
struct script *script_open(struct preview *preview, uint32_t thread, struct pace pace);

/* Valid until the next call. NULL after the STEP_END. */
const struct step *script_next(struct script *script);
void script_close(struct script *script);

#endif
