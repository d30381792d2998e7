/* What the wrappers tell the trace. Most are called inside the timed call, once MPI has returned.
 */
#ifndef MPI_TRACING_H
#define MPI_TRACING_H

#include "lib/mpi/completion.h"
#include "lib/mpi/files.h"
#include "lib/trace/details.h"

/* A communicator's handle, and its record if that was looked up before a call that blocks. */
struct traced_comm {
    MPI_Comm handle;
    struct communicator *record;
    uint64_t reserved; /* a send's ordinal plus 1, if that was taken then too */
};

#define ON(comm) ((struct traced_comm){(comm), NULL, 0})
struct communicator *traced_record(struct traced_comm comm) SHARED(traced_record);

ALWAYS_INLINE struct traced_comm traced_early(MPI_Comm comm)
{
    return (struct traced_comm){
        comm, mpi_is_traced && must_look_early(comm) ? traced_record(ON(comm)) : NULL, 0};
}

enum request_form {
    FORM_BLOCKING,
    FORM_STARTED,
    FORM_PERSISTENT
};

struct traced_request {
    enum request_form form;
    MPI_Request handle;
};

#define BLOCKS ((struct traced_request){FORM_BLOCKING, MPI_REQUEST_NULL})
#define STARTS(request) ((struct traced_request){FORM_STARTED, (request)})
#define PREPARES(request) ((struct traced_request){FORM_PERSISTENT, (request)})

void traced_send(struct call call, uint64_t bytes, int dest, int tag, struct traced_comm comm,
                 struct traced_request request) SHARED(traced_send);

/* Before a blocking send whose arguments have been looked up, lest another thread's pass it. */
void traced_reserve(struct traced_comm *comm, const struct flow *flow, int dest, int tag)
    SHARED(traced_reserve);
void traced_partitioned(bool sends, uint64_t bytes, int peer, int tag, MPI_Comm comm,
                        MPI_Request request) SHARED(traced_partitioned);
void traced_post(struct call call, int source, int tag, MPI_Comm comm,
                 struct traced_request request) SHARED(traced_post);

/* The receiving half of MPI_Isendrecv. */
void traced_exchange(struct call call, uint64_t room, int source, int tag, MPI_Comm comm,
                     MPI_Request request) SHARED(traced_exchange);
void traced_receive(struct call call, struct traced_comm comm, const void *status)
    SHARED(traced_receive);

/* A receive that fails for lack of room has still used up its message. */
bool traced_has_message(int result) SHARED(traced_has_message);

/* Matched probes. A handle may be reused once its receive has begun, so it is claimed before. */
struct traced_match {
    bool is_known;
    struct traced_message message;
    unsigned flags;
    uint64_t request;
};

void traced_probe(struct call call, struct traced_comm comm, MPI_Message message,
                  const void *status) SHARED(traced_probe);
struct traced_match traced_claim(MPI_Message message) SHARED(traced_claim);
void traced_matched(struct call call, const struct traced_match *match,
                    struct traced_request request) SHARED(traced_matched);

/* `root` is looked at only if the shape has one. */
void traced_collective(struct call call, enum collective_shape shape, struct traced_comm comm,
                       int root, struct volume volume, struct traced_request request)
    SHARED(traced_collective);

void traced_one_sided(struct call call, MPI_Win window, int target, struct volume volume,
                      struct traced_request request) SHARED(traced_one_sided);
void traced_window_freed(void) SHARED(traced_window_freed);

/* An offset is in the file's own units, or -1. The first is for after a call that moved the
 * individual pointer, and gives where that was. The second is for calls that set it, to -1 if MPI
 * must be asked; `unit` is 0 if unchanged. */
MPI_Offset traced_file_pointer(MPI_File file, uint64_t bytes) SHARED(traced_file_pointer);
void traced_file_seek(MPI_File file, MPI_Offset offset, uint64_t unit) SHARED(traced_file_seek);
void traced_file(struct call call, const struct file_call *io, enum file_action action,
                 MPI_File file, MPI_Offset offset, uint64_t bytes, struct traced_request request)
    SHARED(traced_file);

void traced_start(struct call call, int count, struct handles requests) SHARED(traced_start);
void traced_cancel(struct handles request) SHARED(traced_cancel);
void traced_free(struct call call, struct handles request) SHARED(traced_free);
void traced_seen_complete(struct call call, MPI_Request request, const void *status)
    SHARED(traced_seen_complete);

/* `made` is what the first gave before the wait or test. */
uint64_t traced_operations(void) SHARED(traced_operations);
void traced_completions(struct call call, const struct completion *completion, uint64_t made,
                        const struct completed *completed) SHARED(traced_completions);

#endif
