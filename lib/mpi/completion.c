#include "lib/mpi/completion.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/core/notes.h"

static bool make_room(struct completion *completion, size_t count)
{
    completion->saved = completion->few_saved;
    completion->statuses = completion->few_statuses;
    completion->handles = completion->few_handles;
    if (count <= FEW_REQUESTS)
        return true;
    int saved_errno = errno;
    completion->saved =
        malloc(count * (sizeof *completion->saved + sizeof(MPI_Request) + sizeof(MPI_Status)));
    errno = saved_errno;
    if (!completion->saved) {
        note_out_of_memory();
        return false;
    }
    completion->statuses = (MPI_Status *)(completion->saved + count);
    completion->handles = (MPI_Request *)(completion->statuses + count);
    return true;
}

void completion_begin_slowly(struct completion *completion, int count, struct handles requests)
{
    completion->count = 0;
    completion->is_elaborate = false;
    if ((LOAD(pending_table.count) == 0 && !mpi_is_traced) || count <= 0 || !requests.values ||
        !make_room(completion, (size_t)count))
        return;
    completion->count = count;
    completion->is_elaborate = true;
    completion->from_fortran = requests.fortran;
    union saved_request *saved = completion->saved;
    for (int i = 0; i < count; i++)
        saved[i].handle = HANDLE_AT(Request, requests, i);
    for (int i = 0; mpi_is_traced && i < count; i++)
        completion->handles[i] = saved[i].handle;
    if (!mpi_is_threaded)
        return;
    pending_lock();
    for (int i = 0; i < count; i++)
        saved[i].taken = pending_take(saved[i].handle);
    pending_unlock();
}

void completion_clean_up(struct completion *completion)
{
    if (mpi_is_threaded) {
        pending_lock();
        for (int i = 0; i < completion->count; i++)
            if (completion->saved[i].taken)
                pending_put(completion->saved[i].taken);
        pending_unlock();
    }
    if (completion->saved != completion->few_saved)
        free(completion->saved);
}

static void add_bytes(_Atomic uint64_t *total, uint64_t bytes)
{
    if (mpi_is_threaded)
        *total += bytes;
    else
        ADD(*total, bytes);
}

void completion_count(struct pending *pending, const void *status)
{
    struct mpi_node *node = pending->node;
    pending->node = NULL;
    if (!node || !status)
        return;
    if (pending->kind == PENDING_RECEIVE || pending->kind == PERSISTENT_RECEIVE) {
        add_bytes(&node->received_later, status_bytes(status, true));
    } else if (pending->kind == PENDING_COMMUNICATOR) {
        communicator_attach(pending->copy.communicator, pending->copy.comm);
    } else {
        uint64_t bytes = status_bytes(status, false);
        bytes = bytes < pending->file.bytes ? bytes : pending->file.bytes;
        add_bytes(pending->kind == PENDING_READ ? &node->received_later : &node->sent_later, bytes);
        pending->file.operation->bytes += bytes;
    }
}

void completion_settle(struct pending *pending, const void *status)
{
    completion_count(pending, status);
    pending_lock();
    if (pending->kind >= PERSISTENT_RECEIVE)
        pending_put(pending);
    else
        pending_discard(pending);
    pending_unlock();
}

bool error_has_class(int error, int wanted)
{
    int class = MPI_ERR_UNKNOWN;
    return PMPI_Error_class(error, &class) == MPI_SUCCESS && class == wanted;
}

bool completion_failed_in_status(int result)
{
    return error_has_class(result, MPI_ERR_IN_STATUS);
}

OUT_OF_LINE static void settle_any(union saved_request *saved, const void *status,
                                   bool check_status)
{
    int error = check_status ? status_at(status, 0).MPI_ERROR : MPI_SUCCESS;
    if (error != MPI_SUCCESS && error_has_class(error, MPI_ERR_PENDING))
        return;
    struct pending *pending = mpi_is_threaded ? saved->taken : pending_take(saved->handle);
    saved->taken = NULL;
    if (pending)
        completion_settle(pending, error == MPI_SUCCESS ? status : NULL);
}

/* The usual case: a send, which has no entry, or a plain receive. */
ALWAYS_INLINE bool settle_quickly(MPI_Request request, const void *status)
{
    struct pending **link = pending_link(request), *pending = *link;
    if (!pending || UNLIKELY(pending->kind != PENDING_RECEIVE))
        return !pending;
    ADD(pending->node->received_later, status_bytes(status, true));
    pending_discard(pending_unlink(link));
    return true;
}

void completion_settle_all(struct completion *completion, const struct completed *completed)
{
    union saved_request *saved =
        completion->is_elaborate ? completion->saved : completion->few_saved;
    if (FORTRAN_ERROR_LACKS_STATUSES && completed->check_statuses && completion->is_elaborate &&
        completion->from_fortran)
        return;
    bool usual = !mpi_is_threaded && !completed->check_statuses;
    const char *status = completed->statuses;
    for (int i = 0; i < completed->count && completion->count > 0;
         i++, status += sizeof(MPI_Status)) {
        int at = completed->indices ? completed->indices[i] - completed->first_index : i;
        if (LIKELY(at >= 0 && at < completion->count) &&
            UNLIKELY(!usual || !settle_quickly(saved[at].handle, status)))
            settle_any(&saved[at], status, completed->check_statuses);
    }
}
