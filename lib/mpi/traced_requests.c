/* The life of a traced request after the call that made it. */
#include "lib/mpi/receives.h"
#include "lib/mpi/tracing_state.h"

static struct operation *newest_with(MPI_Request request)
{
    return operation_find((uintptr_t)request, false, UINT64_MAX);
}

static struct channel *channel_of(const struct operation *send)
{
    struct envelope envelope = send->envelope;
    return channel_for(envelope.communicator, envelope.peer, envelope.tag, PEERS_IN(MPI_COMM_NULL));
}

static void start(struct call call, struct operation *operation)
{
    operation->request = next_request_number();
    if (operation->kind == OPERATION_SEND) {
        operation->message.ordinal = channel_of(operation)->sent++;
        trace_send(call, &operation->message, operation->request);
    } else if (operation->kind == OPERATION_PARTITIONED_SEND) {
        operation->message.ordinal++;
        trace_send(call, &operation->message, operation->request);
    } else if (operation->kind == OPERATION_MATCHED) {
        operation->message.ordinal++;
        trace_post(call, operation->request);
    } else if (operation->kind == OPERATION_RECEIVE) {
        receive_posted(operation, MPI_COMM_NULL);
        trace_post(call, operation->request);
    } else {
        /* Ranks may start different persistent collectives in different orders. */
        operation->collective.ordinal += UINT64_C(1) << 32;
        trace_collective(call, &operation->collective, operation->request);
    }
}

void traced_start(struct call call, int count, struct handles requests)
{
    tracing_lock();
    for (int i = 0; i < count; i++) {
        struct operation *operation = newest_with(HANDLE_AT(Request, requests, i));
        if (operation && operation->is_persistent && !operation->request)
            start(call, operation);
    }
    tracing_unlock();
}

static bool was_cancelled(const struct operation *operation, const void *address)
{
    int cancelled = 0;
    if (address && operation->may_be_cancelled) {
        MPI_Status status = status_at(address, 0);
        PMPI_Test_cancelled(&status, &cancelled);
    }
    return cancelled;
}

static void finish_receive(struct call call, struct operation *receive, const void *address)
{
    bool cancelled = was_cancelled(receive, address);
    MPI_Status status =
        address ? status_at(address, 0) : (MPI_Status){.MPI_SOURCE = -1, .MPI_TAG = -1};
    struct envelope got = receive->envelope;
    got.peer = got.peer == MPI_ANY_SOURCE ? status.MPI_SOURCE : got.peer;
    got.tag = got.tag == MPI_ANY_TAG ? status.MPI_TAG : got.tag;
    bool has_message = !cancelled && got.peer >= 0 && got.tag >= 0;
    struct traced_message message = {.bytes = address ? status_bytes(address, false) : 0};
    unsigned flags = RECEIVE_WAS_POSTED;
    if (has_message) {
        struct channel *channel = receive->channel;
        if (!channel)
            channel = channel_for(got.communicator, got.peer, got.tag,
                                  (struct peers){receive->group, MPI_COMM_NULL});
        flags |= receive_arrived(receive->request, channel, &message);
    }
    receive_closed(receive);
    if (has_message && address)
        trace_receive(call, &message, flags, receive->request);
    else
        trace_complete(call, receive->request, cancelled);
}

/* `status` is NULL if the outcome is unknown. */
static void finish(struct call call, struct operation *operation, const void *status)
{
    if (operation->kind == OPERATION_RECEIVE) {
        finish_receive(call, operation, status);
    } else if (operation->kind == OPERATION_MATCHED) {
        trace_receive(call, &operation->message, operation->flags, operation->request);
    } else {
        bool cancelled = operation->kind == OPERATION_SEND && was_cancelled(operation, status);
        if (cancelled && channel_of(operation)->sent == operation->message.ordinal + 1)
            channel_of(operation)->sent--;
        trace_complete(call, operation->request, cancelled);
    }
    operation->request = 0;
    operation->may_be_cancelled = false;
}

static void complete(struct call call, struct operation *operation, const void *status,
                     bool is_freed)
{
    if (operation && operation->request)
        finish(call, operation, status);
    if (operation && (is_freed || !operation->is_persistent))
        operation_remove(operation);
}

void traced_cancel(struct handles request)
{
    if (!request.values)
        return;
    tracing_lock();
    struct operation *operation = newest_with(HANDLE_AT(Request, request, 0));
    if (operation)
        operation->may_be_cancelled = true;
    tracing_unlock();
}

void traced_free(struct call call, struct handles request)
{
    if (!request.values)
        return;
    MPI_Request handle = HANDLE_AT(Request, request, 0);
    tracing_lock();
    const struct operation *operation = newest_with(handle);
    bool is_receiving = operation && operation->request && operation->kind == OPERATION_RECEIVE;
    tracing_unlock();
    int is_complete = 0;
    MPI_Status status;
    if (is_receiving)
        PMPI_Request_get_status(handle, &is_complete, &status);
    tracing_lock();
    complete(call, newest_with(handle), is_complete ? &status : NULL, true);
    tracing_unlock();
}

void traced_seen_complete(struct call call, MPI_Request request, const void *status)
{
    tracing_lock();
    struct operation *operation = newest_with(request);
    /* Others may share their handle, and complete in the wait that follows. */
    if (operation && operation->kind == OPERATION_RECEIVE)
        complete(call, operation, status, false);
    tracing_unlock();
}

void traced_completions(struct call call, const struct completion *completion, uint64_t made,
                        const struct completed *completed)
{
    if (completion->count == 0)
        return;
    bool lacks_statuses =
        FORTRAN_ERROR_LACKS_STATUSES && completed->check_statuses && completion->from_fortran;
    tracing_lock();
    for (int i = 0; i < completed->count; i++) {
        const void *status =
            lacks_statuses ? NULL
                           : (const char *)completed->statuses + (size_t)i * sizeof(MPI_Status);
        int at = completed->indices ? completed->indices[i] - completed->first_index : i;
        int error =
            completed->check_statuses && status ? status_at(status, 0).MPI_ERROR : MPI_SUCCESS;
        if (at >= 0 && at < completion->count &&
            (error == MPI_SUCCESS || !error_has_class(error, MPI_ERR_PENDING)))
            complete(call, operation_find((uintptr_t)completion->handles[at], false, made),
                     traced_has_message(error) ? status : NULL, false);
    }
    tracing_unlock();
}
