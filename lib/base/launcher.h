/* What mpiexec, srun and their kin tell a process about its job, without MPI. */
#ifndef BASE_LAUNCHER_H
#define BASE_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

struct launcher {
    int rank;        /* 0 without a launcher */
    int ranks;       /* 1 without a launcher */
    int local_ranks; /* those on this host; 0 if unknown */
    uint64_t launch; /* one for each start of the launcher; 0 if unknown */
    uint64_t job;    /* differs from `launch` in telling spawned jobs apart; 0 if unknown */
};

/* Read on first use. MPI_Finalize takes some of the evidence away. */
const struct launcher *launcher(void);

#endif
