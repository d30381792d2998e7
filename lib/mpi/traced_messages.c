/* The calls that begin point-to-point operations. */
#include "lib/mpi/receives.h"
#include "lib/mpi/tracing_state.h"

void traced_send(struct call call, uint64_t bytes, int dest, int tag, struct traced_comm comm,
                 struct traced_request request)
{
    struct communicator *record = dest == MPI_PROC_NULL ? NULL : traced_record(comm);
    if (!record)
        return;
    tracing_lock();
    struct channel *channel = channel_for(record, dest, tag, PEERS_IN(comm.handle));
    struct traced_message message = {channel->world_rank, tag, record->row_plus_one, bytes,
                                     comm.reserved ? comm.reserved - 1 : channel->sent};
    channel->sent += request.form != FORM_PERSISTENT && !comm.reserved;
    struct operation *send = operation_for(request, OPERATION_SEND);
    if (send) {
        send->envelope = (struct envelope){record, dest, tag};
        send->message = message;
    }
    uint64_t number = send ? send->request : 0;
    tracing_unlock();
    if (request.form != FORM_PERSISTENT)
        trace_send(call, &message, number);
}

void traced_post(struct call call, int source, int tag, MPI_Comm comm,
                 struct traced_request request)
{
    struct communicator *record = source == MPI_PROC_NULL ? NULL : traced_record(ON(comm));
    if (!record)
        return;
    tracing_lock();
    struct operation *receive = operation_for(request, OPERATION_RECEIVE);
    if (receive) {
        receive->envelope = (struct envelope){record, source, tag};
        /* The communicator may be freed before the message comes. */
        if (source == MPI_ANY_SOURCE && !record->has_world_order)
            (record->remote_size ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &receive->group);
        if (receive->request)
            receive_posted(receive, comm);
        else if (source != MPI_ANY_SOURCE)
            channel_for(record, source, tag, PEERS_IN(comm));
    }
    uint64_t number = receive ? receive->request : 0;
    tracing_unlock();
    if (number)
        trace_post(call, number);
}

void traced_reserve(struct traced_comm *comm, const struct flow *flow, int dest, int tag)
{
    if (!comm->record || !flow || flow == &no_flow)
        return;
    tracing_lock();
    comm->reserved = ++channel_for(comm->record, dest, tag, PEERS_IN(comm->handle))->sent;
    tracing_unlock();
}

/* MPI matches these apart from other messages, in the order in which they were made. */
void traced_partitioned(bool sends, uint64_t bytes, int peer, int tag, MPI_Comm comm,
                        MPI_Request request)
{
    struct communicator *record = peer == MPI_PROC_NULL ? NULL : traced_record(ON(comm));
    if (!record)
        return;
    tracing_lock();
    struct channel *channel = channel_for(record, peer, tag, PEERS_IN(comm));
    uint64_t number = ++*(sends ? &channel->partitioned_sends : &channel->partitioned_receives);
    struct operation *operation =
        operation_for(PREPARES(request), sends ? OPERATION_PARTITIONED_SEND : OPERATION_MATCHED);
    if (operation) {
        operation->message = (struct traced_message){channel->world_rank, tag, record->row_plus_one,
                                                     bytes, number << 40};
        operation->flags = RECEIVE_WAS_POSTED;
    }
    tracing_unlock();
}

/* As if the message were received now. */
static struct traced_match match_now(struct traced_comm comm, int source, int tag, uint64_t bytes)
{
    struct communicator *record = source < 0 || tag < 0 ? NULL : traced_record(comm);
    if (!record)
        return (struct traced_match){0};
    tracing_lock();
    struct traced_match match = {
        .is_known = true, .message.bytes = bytes, .request = next_request_number()};
    match.flags = receive_arrived(
        match.request, channel_for(record, source, tag, PEERS_IN(comm.handle)), &match.message);
    tracing_unlock();
    return match;
}

static struct traced_match match_status(struct traced_comm comm, const void *address)
{
    MPI_Status status = status_at(address, 0);
    return match_now(comm, status.MPI_SOURCE, status.MPI_TAG, status_bytes(address, false));
}

static void keep_match(uintptr_t handle, bool is_message, const struct traced_match *match)
{
    tracing_lock();
    struct operation *operation = operation_add(handle, is_message, OPERATION_MATCHED, false);
    if (operation) {
        operation->message = match->message;
        operation->flags = match->flags | RECEIVE_WAS_POSTED;
        operation->request = match->request;
    }
    tracing_unlock();
}

void traced_matched(struct call call, const struct traced_match *match,
                    struct traced_request request)
{
    if (match->is_known && request.form == FORM_BLOCKING)
        trace_receive(call, &match->message, match->flags, match->request);
    else if (match->is_known)
        keep_match((uintptr_t)request.handle, false, match);
}

void traced_receive(struct call call, struct traced_comm comm, const void *status)
{
    struct traced_match match = match_status(comm, status);
    traced_matched(call, &match, BLOCKS);
}

void traced_exchange(struct call call, uint64_t room, int source, int tag, MPI_Comm comm,
                     MPI_Request request)
{
    if (!EXCHANGE_LACKS_STATUS) {
        traced_post(call, source, tag, comm, STARTS(request));
        return;
    }
    struct traced_match match = match_now(ON(comm), source, tag, room);
    traced_matched(call, &match, STARTS(request));
    if (match.is_known)
        trace_post(call, match.request);
}

bool traced_has_message(int result)
{
    return result == MPI_SUCCESS || error_has_class(result, MPI_ERR_TRUNCATE);
}

void traced_probe(struct call call, struct traced_comm comm, MPI_Message message,
                  const void *status)
{
    struct traced_match match = match_status(comm, status);
    if (!match.is_known)
        return;
    keep_match((uintptr_t)message, true, &match);
    trace_post(call, match.request);
}

struct traced_match traced_claim(MPI_Message message)
{
    struct traced_match match = {0};
    tracing_lock();
    struct operation *operation = operation_find((uintptr_t)message, true, UINT64_MAX);
    if (operation) {
        match =
            (struct traced_match){true, operation->message, operation->flags, operation->request};
        operation_remove(operation);
    }
    tracing_unlock();
    return match;
}
