/* What the files behind tracing.h share. */
#ifndef MPI_TRACING_STATE_H
#define MPI_TRACING_STATE_H

#include "lib/mpi/operations.h"
#include "lib/mpi/tracing.h"

void tracing_lock(void);
void tracing_unlock(void);

/* The rest need the lock. */
uint64_t next_request_number(void);

/* NULL for a blocking call. A started one gets its number. */
struct operation *operation_for(struct traced_request request, enum operation_kind kind);

#endif
