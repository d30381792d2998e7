/* The table of requests whose completion, or next start, we must act on. */
#ifndef MPI_PENDING_H
#define MPI_PENDING_H

#include "lib/mpi/messages.h"

enum pending_kind {
    PENDING_RECEIVE,
    PENDING_READ,
    PENDING_WRITE,
    PENDING_COMMUNICATOR,
    PERSISTENT_RECEIVE,
    PERSISTENT_SEND,
    PERSISTENT_VOLUME,
};

struct pending {
    MPI_Request request;
    enum pending_kind kind;
    struct pending *next;
    struct mpi_node *node; /* the call that started it; NULL while a persistent one is inactive */
    union {
        struct volume volume;
        struct {
            struct file_operation *operation;
            uint64_t bytes;
        } file;
        struct {
            struct communicator *communicator;
            MPI_Comm comm;
        } copy;
        struct {
            struct flow_key key;
            int world_rank;
            uint64_t bytes;
        } send;
    };
};

#define HIDDEN __attribute__((visibility("hidden")))

/* Whether MPI may be called from several threads at once. True until MPI_Init tells. */
extern bool pending_is_shared SHARED(pending_is_shared) HIDDEN;
extern _Atomic size_t pending_count SHARED(pending_count) HIDDEN;

/* The rest need the lock, which does nothing unless the table is shared. */
void pending_lock(void);
void pending_unlock(void);

/* Replaces any entry with this handle. NULL when memory has run out. */
struct pending *pending_add(MPI_Request request, enum pending_kind kind, struct mpi_node *node);
struct pending *pending_find(MPI_Request request);

/* An entry that is taken out must be put back or discarded. */
struct pending *pending_take(MPI_Request request);
void pending_put_back(struct pending *pending);
void pending_discard(struct pending *pending);

#endif
