/* A sample stops its thread for some microseconds, and for tens of them in a virtual machine. Among
 * short instances, the few that were sampled would otherwise be a kind of their own. */
#ifndef PPROF_STRUCTURE_STALLS_H
#define PPROF_STRUCTURE_STALLS_H

#include "pprof/analysis/traced.h"
#include "pprof/sample/samples.h"
#include "pprof/structure/meter.h"

/* Counts a thread's samples in instances that come in order. */
struct stalls {
    struct sample_reader *reader; /* NULL if there is nothing to count */
    const struct sample *next;
    double cost_ns; /* that each adds to its instance */
    size_t count;   /* in the last instance */
    double ns;      /* that those added */
};

/* The samples may be all zeros. */
void stalls_open(struct stalls *stalls, const struct samples *samples,
                 const struct traced_part *part, size_t thread, double cost_ns);

/* Returns the instance's duration without them. */
double stalls_deduct(struct stalls *stalls, struct instance instance);
void stalls_close(struct stalls *stalls);

/* Gives the next instance, and a number that those in the same code have in common. */
typedef bool instance_source(void *reader, struct instance *instance, uint64_t *place);

/* Compares instances that have one sample with their like that have none. That gives 0 for a
 * program that keeps to the clock, and where every instance is sampled. */
double stall_cost(const struct samples *samples, const struct traced_part *part, size_t thread,
                  instance_source *next, void *reader);

#endif
