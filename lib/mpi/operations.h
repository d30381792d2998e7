/* The requests and matched messages that the trace follows. The caller holds a lock. */
#ifndef MPI_OPERATIONS_H
#define MPI_OPERATIONS_H

#include "lib/mpi/channels.h"
#include "lib/trace/details.h"

enum operation_kind {
    OPERATION_SEND,
    OPERATION_PARTITIONED_SEND,
    OPERATION_RECEIVE,
    OPERATION_MATCHED, /* a receive whose message is known already */
    OPERATION_COLLECTIVE,
    OPERATION_OTHER,
};

/* A receive's peer or tag may be a wildcard. */
struct envelope {
    struct communicator *communicator;
    int peer, tag;
};

struct operation {
    uintptr_t handle;
    bool is_message; /* the handle is an MPI_Message */
    uint64_t serial; /* in order of making */
    struct operation *next;

    enum operation_kind kind;
    bool is_persistent;
    bool may_be_cancelled; /* or else its status may not say */
    uint64_t request;      /* its number in the trace; 0 while a persistent one is inactive */
    struct envelope envelope;
    MPI_Group group;         /* of the peers, for a receive from any source */
    struct channel *channel; /* if a receive has no wildcard */
    struct operation *earlier,
        *later; /* among the open receives, or the sends that share a handle */
    struct traced_message message;
    unsigned flags;
    struct traced_collective collective;
};

/* NULL without memory. */
struct operation *operation_add(uintptr_t handle, bool is_message, enum operation_kind kind,
                                bool is_persistent);

/* Handles are reused, so this is the newest with that handle of the first `made` operations, or
 * NULL. Of sends that share a handle, as those may that are complete from the start, it is the
 * oldest. */
struct operation *operation_find(uintptr_t handle, bool is_message, uint64_t made);
uint64_t operations_made(void);
void operation_remove(struct operation *operation);

#endif
