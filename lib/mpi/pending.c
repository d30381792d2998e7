#include "lib/mpi/pending.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/core/notes.h"

#define FIRST_BUCKETS 64
#define ENTRIES_AT_ONCE 64

static struct pending *first_buckets[FIRST_BUCKETS];

struct pending_table pending_table = {
    .bucket_count = FIRST_BUCKETS, .buckets = first_buckets, .lock = PTHREAD_MUTEX_INITIALIZER};

static void *allocate(size_t count, size_t size)
{
    int saved_errno = errno;
    void *memory = calloc(count, size);
    errno = saved_errno;
    return memory;
}

void pending_grow(void)
{
    size_t old_count = pending_table.bucket_count;
    struct pending **old = pending_table.buckets;
    struct pending **larger = allocate(4 * old_count, sizeof(struct pending *));
    if (!larger)
        return;
    pending_table.buckets = larger;
    pending_table.bucket_count *= 4;
    for (size_t i = 0; i < old_count; i++) {
        for (struct pending *pending = old[i], *next; pending; pending = next) {
            next = pending->next;
            pending->next = NULL;
            *pending_link(pending->request) = pending;
        }
    }
    if (old != first_buckets)
        free(old);
}

bool pending_make_spares(void)
{
    struct pending *spare = pending_table.spare = allocate(ENTRIES_AT_ONCE, sizeof *spare);
    if (!spare)
        note_out_of_memory();
    for (size_t i = 1; spare && i < ENTRIES_AT_ONCE; i++)
        spare[i - 1].next = &spare[i];
    return spare != NULL;
}
