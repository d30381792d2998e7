#include "lib/mpi/requests.h"

#include "lib/core/notes.h"
#include "lib/mpi/completion.h"

void request_forget(MPI_Request request)
{
    pending_lock();
    pending_discard(pending_take(request));
    pending_unlock();
}

ALWAYS_INLINE void track_receive(enum pending_kind kind, struct mpi_node *node, int source,
                                 MPI_Request request)
{
    /* All receives from MPI_PROC_NULL may share one handle. */
    if (source == MPI_PROC_NULL) {
        request_untracked(request);
        return;
    }
    pending_lock();
    pending_add(request, kind, node);
    pending_unlock();
}

void request_receives(struct mpi_node *node, int source, MPI_Request request)
{
    track_receive(PENDING_RECEIVE, node, source, request);
}

void request_exchanges(struct mpi_node *node, int64_t count, MPI_Datatype type, int source,
                       MPI_Request request)
{
    if (!EXCHANGE_LACKS_STATUS || source == MPI_PROC_NULL) {
        request_receives(node, source, request);
        return;
    }
    static atomic_flag noted = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&noted))
        note("this MPI does not say how much MPI_Isendrecv received, so its receive buffer is "
             "counted as full");
    ADD(node->received, bytes_of(count, type));
    request_untracked(request);
}

void persistent_receive(int source, MPI_Request request)
{
    track_receive(PERSISTENT_RECEIVE, NULL, source, request);
}

void request_copies_communicator(const char *routine, MPI_Comm parent, MPI_Comm comm,
                                 MPI_Request request)
{
    struct communicator *copy = communicator_plan_copy(routine, parent);
    pending_lock();
    struct pending *pending =
        copy ? pending_add(request, PENDING_COMMUNICATOR, &uncounted_call) : NULL;
    if (pending) {
        pending->copy.communicator = copy;
        pending->copy.comm = comm;
    }
    pending_unlock();
}

void persistent_send(int64_t count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
                     MPI_Request request)
{
    struct communicator *communicator = dest == MPI_PROC_NULL ? NULL : communicator_of(comm);
    if (!communicator) {
        request_untracked(request);
        return;
    }
    /* The type and the communicator may be freed before the first start. */
    uint64_t bytes = bytes_of(count, type);
    int world_rank = communicator_world_rank(communicator, comm, dest);
    pending_lock();
    struct pending *pending = pending_add(request, PERSISTENT_SEND, NULL);
    if (pending) {
        communicator_hold(communicator);
        pending->send.key = (struct flow_key){communicator, dest, tag, size_class(bytes)};
        pending->send.world_rank = world_rank;
        pending->send.bytes = bytes;
    }
    pending_unlock();
}

void persistent_volume(struct volume volume, MPI_Request request)
{
    pending_lock();
    struct pending *pending = pending_add(request, PERSISTENT_VOLUME, NULL);
    if (pending)
        pending->volume = volume;
    pending_unlock();
}

static void start(struct mpi_node *node, struct pending *pending)
{
    if (pending->kind == PERSISTENT_RECEIVE) {
        pending->node = node;
    } else if (pending->kind == PERSISTENT_VOLUME) {
        count_volume(node, pending->volume);
    } else if (pending->kind == PERSISTENT_SEND && node != &uncounted_call) {
        struct flow *flow = flow_find(pending->send.key);
        flow_count(flow ? flow : flow_add(pending->send.key, pending->send.world_rank),
                   pending->send.bytes);
        ADD(node->sent, pending->send.bytes);
    }
}

void requests_started(struct mpi_node *node, int count, struct handles requests)
{
    for (int i = 0; i < count; i++) {
        MPI_Request request = HANDLE_AT(Request, requests, i);
        pending_lock();
        struct pending *pending = *pending_link(request);
        if (pending)
            start(node, pending);
        pending_unlock();
    }
}

static struct pending *take(MPI_Request request)
{
    pending_lock();
    struct pending *pending = pending_take(request);
    pending_unlock();
    return pending;
}

void request_seen_complete(MPI_Request request, const void *status)
{
    struct pending *pending = take(request);
    if (pending)
        completion_settle(pending, status);
}

void request_will_be_freed(struct handles handle)
{
    if (!handle.values || LOAD(pending_table.count) == 0)
        return;
    struct pending *pending = take(HANDLE_AT(Request, handle, 0));
    if (!pending)
        return;
    int complete = 0;
    MPI_Status status;
    if (pending->node &&
        PMPI_Request_get_status(pending->request, &complete, &status) == MPI_SUCCESS && complete)
        completion_count(pending, &status);
    else if (pending->node)
        note("MPI_Request_free was called on a receive that was still under way, so its bytes are "
             "not counted");
    pending_lock();
    pending_discard(pending);
    pending_unlock();
}
