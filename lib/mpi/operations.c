#include "lib/mpi/operations.h"

#include "lib/base/buffer.h"
#include "lib/base/hash.h"
#include "lib/core/notes.h"
#include "lib/core/threads.h"

#define FIRST_BUCKETS 1024
#define MADE_AT_ONCE 256

static struct operation *first_buckets[FIRST_BUCKETS];
static struct operation **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKETS, count;
static struct buffer bucket_memory = {.paged = true};
static struct operation *spare;
static uint64_t made_so_far;

static struct operation **bucket_of(uintptr_t handle)
{
    return &buckets[hash_mix(0, handle) & (bucket_count - 1)];
}

/* Each chain stays newest first. */
static void double_buckets(void)
{
    struct buffer memory = PAGED_BUFFER;
    struct operation **old = buckets;
    if (!buffer_extend(&memory, 2 * bucket_count * sizeof(struct operation *)))
        return;
    buckets = (struct operation **)memory.bytes;
    bucket_count *= 2;
    for (size_t i = 0; i < bucket_count / 2; i++) {
        struct operation **ends[] = {&buckets[i], &buckets[i + bucket_count / 2]};
        for (struct operation *operation = old[i]; operation; operation = operation->next) {
            struct operation ***end = &ends[bucket_of(operation->handle) != &buckets[i]];
            **end = operation;
            *end = &operation->next;
        }
        *ends[0] = *ends[1] = NULL;
    }
    buffer_free(&bucket_memory);
    bucket_memory = memory;
}

static bool grow(void)
{
    struct aside aside = step_aside();
    struct buffer memory = PAGED_BUFFER;
    struct operation *made = buffer_extend(&memory, MADE_AT_ONCE * sizeof *made);
    for (size_t i = 0; made && i < MADE_AT_ONCE; i++) {
        made[i].next = spare;
        spare = &made[i];
    }
    if (!made)
        note_out_of_memory();
    if (count >= bucket_count)
        double_buckets();
    step_back(aside);
    return made != NULL;
}

static bool is_plain_send(const struct operation *operation)
{
    return operation && operation->kind == OPERATION_SEND && !operation->is_persistent;
}

struct operation *operation_add(uintptr_t handle, bool is_message, enum operation_kind kind,
                                bool is_persistent)
{
    if (!spare && !grow())
        return NULL;
    struct operation *operation = spare, **bucket = bucket_of(handle);
    spare = operation->next;
    operation->handle = handle;
    operation->is_message = is_message;
    operation->serial = made_so_far++;
    operation->kind = kind;
    operation->is_persistent = is_persistent;
    operation->may_be_cancelled = false;
    operation->request = 0;
    operation->group = MPI_GROUP_NULL;
    operation->later = NULL;
    count++;
    /* Only the oldest of such sends is in the table, and its `earlier` is the newest. */
    struct operation *oldest =
        is_plain_send(operation) ? operation_find(handle, false, UINT64_MAX) : NULL;
    if (is_plain_send(oldest)) {
        oldest->earlier->later = operation;
        return oldest->earlier = operation;
    }
    operation->earlier = operation;
    operation->next = *bucket;
    return *bucket = operation;
}

struct operation *operation_find(uintptr_t handle, bool is_message, uint64_t made)
{
    struct operation *operation = *bucket_of(handle);
    while (operation && (operation->handle != handle || operation->is_message != is_message ||
                         operation->serial >= made))
        operation = operation->next;
    return operation;
}

uint64_t operations_made(void)
{
    return made_so_far;
}

void operation_remove(struct operation *operation)
{
    struct operation **link = bucket_of(operation->handle);
    while (*link != operation)
        link = &(*link)->next;
    struct operation *heir = is_plain_send(operation) ? operation->later : NULL;
    *link = heir ? heir : operation->next;
    if (heir) {
        heir->next = operation->next;
        heir->earlier = operation->earlier;
    }
    if (operation->group != MPI_GROUP_NULL)
        PMPI_Group_free(&operation->group);
    operation->next = spare;
    spare = operation;
    count--;
}
