/* What a thread's timers mean for the structure of the program. */
#ifndef PPROF_STRUCTURE_ROLES_H
#define PPROF_STRUCTURE_ROLES_H

#include "pprof/trace/trace.h"

enum node_role {
    NODE_TIMER,      /* the program's own, or the root */
    NODE_QUERY,      /* an MPI call that only looks something up, as MPI_Wtime does */
    NODE_POLL,       /* an MPI call that is repeated until it succeeds */
    NODE_MPI,        /* any other */
    NODE_INSIDE_MPI, /* what such a call runs */
    NODE_OPENMP,     /* a construct, in which the thread computes */
    NODE_WAIT,       /* for other threads */
};

/* An enum node_role for each node of the thread. Release it with free(). */
uint8_t *roles_of_thread(const struct trace *trace, size_t thread);

static inline const char *node_text(const struct trace *trace, size_t thread, uint32_t node)
{
    return catalog_name(&trace->run->catalog, trace->threads.items[thread].nodes[node].name)->text;
}

#endif
