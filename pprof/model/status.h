/* How a process ended, and where it was. */
#ifndef PPROF_MODEL_STATUS_H
#define PPROF_MODEL_STATUS_H

#include "pprof/model/profile.h"

/* "complete", or how far the process got. */
const char *profile_status(const struct profile *profile, struct pool *pool);

/* A checkpoint says "running" for ever. This asks whether the process can still be. */
bool process_is_running(const struct process *process);

bool process_has_exit_code(const struct process *process);

/* The thread's open timers, as in "solve => MPI_Recv", shortened in the middle if there are very
 * many. The root is named only when nothing else is open. NULL if the thread has ended. */
const char *thread_place(const struct thread *thread, const struct catalog *catalog,
                         struct pool *pool);

#endif
