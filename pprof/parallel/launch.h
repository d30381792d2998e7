/* How this pprof was started: by itself, or as one of the processes of an mpiexec or srun. */
#ifndef PPROF_PARALLEL_LAUNCH_H
#define PPROF_PARALLEL_LAUNCH_H

#include "pprof/parallel/link.h"
#include "pprof/util/memory.h"

struct launch {
    int process;     /* 0 without a launcher */
    int processes;   /* 1 without a launcher, or if it does not say */
    bool direct;     /* the launcher started this very command, rather than a script or program */
    const char *abi; /* of the MPI that can talk to the launcher, or NULL */
    bool fakes_terminal;
};

struct launch launch_inspect(int argc, char **argv);

/* Loads the plug-in for the launcher's MPI, and that MPI. NULL, and why, if that fails. */
const struct link *launch_load_link(const struct launch *launch, const char **problem,
                                    struct pool *pool);

#endif
