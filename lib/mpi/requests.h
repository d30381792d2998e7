/* Non-blocking and persistent operations. Bytes that are known at the start are counted then; the
 * others at completion, for the call that started them. */
#ifndef MPI_REQUESTS_H
#define MPI_REQUESTS_H

#include "lib/mpi/pending.h"

void request_forget(MPI_Request request) SHARED(request_forget);

/* A new request with nothing left to count. Its handle may have been one that the program completed
 * behind our back. */
ALWAYS_INLINE void request_untracked(MPI_Request request)
{
    if (LOAD(pending_table.count) > 0 && UNLIKELY(mpi_is_threaded || *pending_link(request)))
        request_forget(request);
}

void request_receives(struct mpi_node *node, int source, MPI_Request request)
    SHARED(request_receives);
/* The receiving half of MPI_Isendrecv. */
void request_exchanges(struct mpi_node *node, int64_t count, MPI_Datatype type, int source,
                       MPI_Request request) SHARED(request_exchanges);
void request_copies_communicator(const char *routine, MPI_Comm parent, MPI_Comm comm,
                                 MPI_Request request) SHARED(request_copies_communicator);

void persistent_receive(int source, MPI_Request request) SHARED(persistent_receive);
void persistent_send(int64_t count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
                     MPI_Request request) SHARED(persistent_send);
void persistent_volume(struct volume volume, MPI_Request request) SHARED(persistent_volume);
void requests_started(struct mpi_node *node, int count, struct handles requests)
    SHARED(requests_started);

/* Before MPI_Request_free, and after MPI_Request_get_status has found it complete. */
void request_will_be_freed(struct handles handle) SHARED(request_will_be_freed);
void request_seen_complete(MPI_Request request, const void *status) SHARED(request_seen_complete);

#endif
