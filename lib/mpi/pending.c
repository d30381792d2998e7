#include "lib/mpi/pending.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "lib/core/notes.h"

#define FIRST_BUCKETS 64
#define ENTRIES_AT_ONCE 64

bool pending_is_shared = true;
_Atomic size_t pending_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pending *first_buckets[FIRST_BUCKETS];
static struct pending **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKETS;
static struct pending *spare;

void pending_lock(void)
{
    if (pending_is_shared)
        pthread_mutex_lock(&lock);
}

void pending_unlock(void)
{
    if (pending_is_shared)
        pthread_mutex_unlock(&lock);
}

/* Handles are numbered or allocated in sequence. Keeping them in order here spares the cache. */
static struct pending **bucket_of(MPI_Request request)
{
    uintptr_t number = (uintptr_t)request >> (sizeof request == sizeof(int) ? 0 : 8);
    return &buckets[(number + (number >> 20) * 40503) & (bucket_count - 1)];
}

static void link_entry(struct pending *pending)
{
    struct pending **bucket = bucket_of(pending->request);
    pending->next = *bucket;
    *bucket = pending;
}

static void *allocate(size_t count, size_t size)
{
    int saved_errno = errno;
    void *memory = calloc(count, size);
    errno = saved_errno;
    return memory;
}

OUT_OF_LINE static void grow(void)
{
    struct pending **old = buckets, **larger = allocate(4 * bucket_count, sizeof(struct pending *));
    size_t old_count = bucket_count;
    if (!larger)
        return;
    buckets = larger;
    bucket_count *= 4;
    for (size_t i = 0; i < old_count; i++) {
        for (struct pending *pending = old[i], *next; pending; pending = next) {
            next = pending->next;
            link_entry(pending);
        }
    }
    if (old != first_buckets)
        free(old);
}

OUT_OF_LINE static bool make_spares(void)
{
    spare = allocate(ENTRIES_AT_ONCE, sizeof *spare);
    if (!spare)
        note_out_of_memory();
    for (size_t i = 1; spare && i < ENTRIES_AT_ONCE; i++)
        spare[i - 1].next = &spare[i];
    return spare != NULL;
}

static struct pending **link_to(MPI_Request request)
{
    struct pending **link = bucket_of(request);
    while (*link && (*link)->request != request)
        link = &(*link)->next;
    return link;
}

struct pending *pending_find(MPI_Request request)
{
    return *link_to(request);
}

struct pending *pending_take(MPI_Request request)
{
    struct pending **link = link_to(request), *pending = *link;
    if (pending) {
        *link = pending->next;
        ADD(pending_count, (size_t)-1);
    }
    return pending;
}

void pending_put_back(struct pending *pending)
{
    if (UNLIKELY(LOAD(pending_count) >= bucket_count))
        grow();
    link_entry(pending);
    ADD(pending_count, 1);
}

void pending_discard(struct pending *pending)
{
    if (!pending)
        return;
    if (pending->kind == PERSISTENT_SEND)
        communicator_release(pending->send.key.communicator);
    pending->next = spare;
    spare = pending;
}

struct pending *pending_add(MPI_Request request, enum pending_kind kind, struct mpi_node *node)
{
    pending_discard(pending_take(request));
    if (UNLIKELY(!spare) && !make_spares())
        return NULL;
    struct pending *pending = spare;
    spare = pending->next;
    pending->request = request;
    pending->kind = kind;
    pending->node = node;
    pending_put_back(pending);
    return pending;
}
