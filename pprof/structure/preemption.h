/* Tells whether a thread's instances were stretched by the turns of other processes. Those come at
 * any position, so they would blur a folding and make modes that the program does not have. */
#ifndef PPROF_STRUCTURE_PREEMPTION_H
#define PPROF_STRUCTURE_PREEMPTION_H

#include "pprof/sample/samples.h"
#include "pprof/structure/meter.h"

enum waits {
    WAITS_NONE,     /* or the thread sleeps, which is part of its work */
    WAITS_ADDED,    /* to its work, so that they can be left out */
    WAITS_ABSORBED, /* by a program that keeps to the clock */
};

/* All zeros has seen nothing. */
struct preemption {
    struct map places;                  /* to the latest instances of each */
    uint64_t waiting;                   /* instances */
    uint64_t compared, shorter, longer; /* those, with the last that did not wait, in CPU time */
    uint64_t steadier;                  /* of those, in CPU time than in wall time */
    uint64_t samples;
    struct switches first, last;
};

/* The time off the CPU, or 0 if that is too little to matter. */
double time_off_cpu(double ns, double cpu_ns);

/* Give them in order. `next` is the first sample after the instance. */
void preemption_add(struct preemption *preemption, uint64_t place, double ns, double cpu_ns,
                    size_t samples, const struct sample *next);

enum waits preemption_judge(const struct preemption *preemption);
void preemption_free(struct preemption *preemption);

/* Leaves a note, which goes on with `effect`, if the waits are much of the whole. */
void preemption_tell(double waited, double whole, const char *effect, struct messages *messages);

#endif
