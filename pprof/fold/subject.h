/* What is folded: the iteration, a timer or a cluster of bursts. */
#ifndef PPROF_FOLD_SUBJECT_H
#define PPROF_FOLD_SUBJECT_H

#include "pprof/structure/bursts.h"
#include "pprof/structure/main_loop.h"

struct subject {
    struct recording *recording;
    const char *title;  /* as in "timer solve" */
    const char *plural; /* as in "calls" */
    bool *is_named;     /* for each name of the catalog, if it is a timer */
    uint32_t cluster;   /* or 0 */
    struct burst_kinds kinds;
    struct loop loop; /* of the current rank, if it is the iteration */
    struct stall_costs loop_stalls;
};

/* False, with an error, if the run has no such thing. Close it either way. */
bool subject_open(struct subject *subject, struct recording *recording);
void subject_close(struct subject *subject);

/* Moves to the rank whose threads start at this place among the part's. False if it has no loop. */
bool subject_visit_rank(struct subject *subject, size_t place);

/* Gives the subject's instances on one thread of the current rank. */
struct instance_reader {
    const struct subject *subject;
    size_t thread;
    struct loop_reader iterations;
    struct burst_reader bursts;
    struct event_feed calls;
    /* These are of the last instance. */
    struct meter meter;
    struct stalls stalls;
    double own_ns; /* without the stalls */
};

/* False if the thread can have none; it is then not open. */
bool instance_reader_open(struct instance_reader *reader, const struct subject *subject,
                          size_t thread);
bool instance_reader_next(struct instance_reader *reader, struct instance *instance);
void instance_reader_close(struct instance_reader *reader);

#endif
