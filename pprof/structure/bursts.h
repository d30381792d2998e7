/* The computation between a thread's MPI or OpenMP calls, and the kinds that it comes in. */
#ifndef PPROF_STRUCTURE_BURSTS_H
#define PPROF_STRUCTURE_BURSTS_H

#include "pprof/analysis/traced.h"
#include "pprof/structure/density.h"
#include "pprof/structure/roles.h"
#include "pprof/structure/stalls.h"

struct burst {
    struct instance time;
    double own_ns;          /* without its stalls */
    uint32_t after, before; /* the nodes whose entry or exit bounds it */
    const double *gained;   /* by each counter of the catalog */
};

struct burst_reader {
    const struct trace_thread *thread;
    struct event_feed feed;
    struct meter meter;
    struct stalls stalls;
    uint8_t *bounds, *computes; /* for each node */
    bool is_between_timers;     /* since the process makes no such calls */
    bool is_open;
    struct burst burst;
};

struct burst_kinds;

/* Bursts that the window cuts are left out. */
void burst_reader_open(struct burst_reader *reader, const struct burst_kinds *kinds, size_t thread);

/* Valid until the next call. NULL at the end. */
const struct burst *burst_reader_next(struct burst_reader *reader);
void burst_reader_close(struct burst_reader *reader);

/* Beside the clusters, which count from 1. */
#define KIND_SCATTERED NO_CLUSTER
#define KIND_SHORT NO_INDEX

struct burst_kinds {
    const struct traced_part *part;
    struct samples samples;          /* of all ranks; there may be none */
    struct stall_costs *stall_costs; /* for each thread of the trace */
    struct known_counters counters;
    bool by_instructions; /* and instructions per cycle; else by duration and work */
    bool is_between_timers;
    double shortest_ns;         /* that is clustered */
    double whole_ns, waited_ns; /* of all bursts; and of that, for a core */
    struct density density;
};

/* Reads all ranks, selected or not, so that a cluster's number does not depend on the selection. */
void burst_kinds_find(struct burst_kinds *kinds, const struct traced_part *part);
void burst_kinds_free(struct burst_kinds *kinds);

uint32_t burst_kind(const struct burst_kinds *kinds, const struct burst *burst);

/* Where a stretch of this duration, with this much work, lies among others. */
struct point point_of_duration(double ns, const double *gained, uint32_t work);
double work_of_point(struct point point);

#endif
