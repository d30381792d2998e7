/* The table of requests whose completion, or next start, we must act on. */
#ifndef MPI_PENDING_H
#define MPI_PENDING_H

#include <pthread.h>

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

extern HIDDEN struct pending_table {
    _Atomic size_t count;
    size_t bucket_count;
    struct pending **buckets;
    struct pending *spare;
    pthread_mutex_t lock;
} pending_table SHARED(pending_table);

/* The rest need the lock. */
ALWAYS_INLINE void pending_lock(void)
{
    if (UNLIKELY(mpi_is_threaded))
        pthread_mutex_lock(&pending_table.lock);
}

ALWAYS_INLINE void pending_unlock(void)
{
    if (UNLIKELY(mpi_is_threaded))
        pthread_mutex_unlock(&pending_table.lock);
}

void pending_grow(void);
bool pending_make_spares(void);

/* Where the entry for a request is, or would go. */
ALWAYS_INLINE struct pending **pending_link(MPI_Request request)
{
    /* Handles are numbered or allocated in sequence. Keeping their order spares the cache. */
    uintptr_t number = (uintptr_t)request >> (sizeof(MPI_Request) == sizeof(int) ? 0 : 8);
    struct pending **link =
        &pending_table
             .buckets[(number + (number >> 20) * 40503) & (pending_table.bucket_count - 1)];
    while (*link && UNLIKELY((*link)->request != request))
        link = &(*link)->next;
    return link;
}

/* An entry that is taken out must be put back or discarded. */
ALWAYS_INLINE struct pending *pending_unlink(struct pending **link)
{
    struct pending *pending = *link;
    if (pending) {
        *link = pending->next;
        ADD(pending_table.count, (size_t)-1);
    }
    return pending;
}

ALWAYS_INLINE struct pending *pending_take(MPI_Request request)
{
    return pending_unlink(pending_link(request));
}

ALWAYS_INLINE void pending_discard(struct pending *pending)
{
    if (!pending)
        return;
    if (UNLIKELY(pending->kind == PERSISTENT_SEND))
        communicator_release(pending->send.key.communicator);
    pending->next = pending_table.spare;
    pending_table.spare = pending;
}

/* Replaces any entry with the same handle. */
ALWAYS_INLINE void pending_put(struct pending *pending)
{
    if (UNLIKELY(LOAD(pending_table.count) >= pending_table.bucket_count))
        pending_grow();
    struct pending **link = pending_link(pending->request), *stale = *link;
    pending->next = UNLIKELY(stale) ? stale->next : NULL;
    *link = pending;
    ADD(pending_table.count, !stale);
    pending_discard(stale);
}

/* NULL when memory has run out. */
ALWAYS_INLINE struct pending *pending_add(MPI_Request request, enum pending_kind kind,
                                          struct mpi_node *node)
{
    if (UNLIKELY(!pending_table.spare) && !pending_make_spares())
        return NULL;
    struct pending *pending = pending_table.spare;
    pending_table.spare = pending->next;
    pending->request = request;
    pending->kind = kind;
    pending->node = node;
    pending_put(pending);
    return pending;
}

#endif
