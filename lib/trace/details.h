/* The records of what an MPI call did. Each is for the calling thread, inside that call, and is
 * left out unless the call is being traced. */
#ifndef TRACE_DETAILS_H
#define TRACE_DETAILS_H

#include "lib/core/calls.h"
#include "lib/format/trace_records.h"

struct traced_message {
    int peer, tag;
    uint32_t communicator; /* its row plus 1 */
    uint64_t bytes, ordinal;
};

struct traced_collective {
    enum collective_shape shape;
    uint32_t communicator;
    int root;
    uint64_t sent, received, ordinal;
};

void trace_send(struct call call, const struct traced_message *message, uint64_t request)
    SHARED(trace_send);
void trace_post(struct call call, uint64_t request) SHARED(trace_post);
void trace_receive(struct call call, const struct traced_message *message, unsigned flags,
                   uint64_t request) SHARED(trace_receive);
void trace_complete(struct call call, uint64_t request, bool cancelled) SHARED(trace_complete);
void trace_collective(struct call call, const struct traced_collective *collective,
                      uint64_t request) SHARED(trace_collective);
void trace_one_sided(struct call call, int target, uint64_t sent, uint64_t received,
                     uint64_t request) SHARED(trace_one_sided);

/* `name` must never change. `offset` is -1 if unknown. */
void trace_file(struct call call, const char *name, enum file_action action, int64_t offset,
                uint64_t bytes, uint64_t request) SHARED(trace_file);

/* A mark begins a frame. The first is for the program; the second for a thread that has room. */
void trace_mark(struct thread *thread, const char *text);
void record_mark(struct thread *thread, const char *text, bool is_lasting, uint64_t wall);

#endif
