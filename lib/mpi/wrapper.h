/* All that the generated wrappers include. */
#ifndef MPI_WRAPPER_H
#define MPI_WRAPPER_H

#include "lib/core/process.h"
#include "lib/front/set.h"
#include "lib/mpi/collectives.h"
#include "lib/mpi/completion.h"
#include "lib/mpi/files.h"
#include "lib/mpi/job.h"
#include "lib/mpi/requests.h"
#include "lib/mpi/spawn.h"
#include "lib/mpi/tracing.h"

#define CALL_SITE __builtin_return_address(0)
#define CALL_FRAME __builtin_dwarf_cfa()

#endif
