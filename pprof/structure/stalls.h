/* A sample stops its thread for some microseconds, and for tens of them in a virtual machine. Among
 * short instances, the few that were sampled would otherwise be a kind of their own. So would
 * those that had to wait for a core. */
#ifndef PPROF_STRUCTURE_STALLS_H
#define PPROF_STRUCTURE_STALLS_H

#include "pprof/analysis/traced.h"
#include "pprof/sample/samples.h"
#include "pprof/structure/preemption.h"

struct stall_costs {
    double sample_ns; /* that each adds to its instance */
    enum waits waits;
};

/* Counts a thread's samples in instances that come in order. */
struct stalls {
    struct sample_reader *reader; /* NULL if there is nothing to count */
    const struct sample *next;
    struct stall_costs costs;
    uint32_t cpu_time; /* the counter, or NO_INDEX */
    size_t count;      /* in the last instance */
    double ns;         /* that those added */
    double waited_ns;  /* by it, for a core */
};

/* The samples may be all zeros. */
void stalls_open(struct stalls *stalls, const struct samples *samples,
                 const struct traced_part *part, size_t thread, struct stall_costs costs);

/* Returns the instance's duration without them. The meter must have measured it. */
double stalls_deduct(struct stalls *stalls, struct instance instance, const struct meter *meter);
void stalls_close(struct stalls *stalls);

/* Gives the next instance, and a number that those in the same code have in common. */
typedef bool instance_source(void *reader, struct instance *instance, uint64_t *place);

/* Compares instances that have one sample with their like that have none. That gives 0 for a
 * program that keeps to the clock, and where every instance is sampled. */
struct stall_costs stall_costs_of(const struct samples *samples, const struct traced_part *part,
                                  size_t thread, instance_source *next, void *reader);

#endif
