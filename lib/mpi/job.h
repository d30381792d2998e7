/* The start and end of MPI. Each function may be called twice for one event, by a Fortran wrapper
 * and by the C wrapper below it. */
#ifndef MPI_JOB_H
#define MPI_JOB_H

#include "lib/mpi/abi.h"

/* Whether MPI may be called from several threads at once. True until MPI_Init tells. */
extern HIDDEN bool mpi_is_threaded SHARED(mpi_is_threaded);

/* Whether messages are followed for the trace. It never goes back to false. */
extern HIDDEN bool mpi_is_traced SHARED(mpi_is_traced);

void job_will_start(void) SHARED(job_will_start);
void job_started(int result) SHARED(job_started);
void job_will_end(void) SHARED(job_will_end);
void job_will_abort(int code) SHARED(job_will_abort);

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
#define HAVE_SESSIONS 1
void session_started(MPI_Session session) SHARED(session_started);
void session_will_end(struct handles session) SHARED(session_will_end);
#endif

int job_rank(void);

/* All ranks of the job, for the caller to free; MPI_GROUP_NULL if MPI is not running. */
MPI_Group job_world_group(void);

#endif
