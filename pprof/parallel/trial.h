/* Tries something that may hang, crash or print, as MPI_Init does under the wrong launcher. */
#ifndef PPROF_PARALLEL_TRIAL_H
#define PPROF_PARALLEL_TRIAL_H

#include "pprof/util/memory.h"

struct trial {
    int verdict;  /* the pipe to the parent */
    int saved[2]; /* the standard output and error */
};

/* Forks. The child gets NULL, and is silenced. The parent gets the reason if the child fails or
 * takes too long; if the child passes, the parent waits and exits as it does. */
const char *trial_begin(struct trial *trial, int seconds, struct pool *pool);

/* The child carries on as the program, with its voice back. */
void trial_pass(struct trial *trial);
_Noreturn void trial_fail(struct trial *trial, const char *reason);

/* Sends standard output and error nowhere, until they are restored. */
void trial_silence(struct trial *trial);
void trial_restore(struct trial *trial);

#endif
