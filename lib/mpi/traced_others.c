/* Collectives, one-sided operations and MPI-IO. */
#include "lib/base/hash.h"
#include "lib/mpi/tracing_state.h"

#define KNOWN_TARGETS 256
#define KNOWN_FILES 4096

static struct target {
    bool is_known;
    MPI_Win window;
    int rank, world_rank;
} targets[KNOWN_TARGETS];

static struct pointer {
    MPI_File file;
    MPI_Offset offset;
    uint64_t unit; /* 0 if unknown, when another file has taken its place here */
} pointers[KNOWN_FILES];

static int root_in_world(struct communicator *record, MPI_Comm comm, int root)
{
    if (root == MPI_PROC_NULL)
        return -1;
    return root == MPI_ROOT ? job_rank()
                            : channel_for(record, root, MPI_ANY_TAG, PEERS_IN(comm))->world_rank;
}

void traced_collective(struct call call, enum collective_shape shape, struct traced_comm comm,
                       int root, struct volume volume, struct traced_request request)
{
    struct communicator *record = traced_record(comm);
    if (!record)
        return;
    bool has_root = shape == SHAPE_ONE_TO_ALL || shape == SHAPE_ALL_TO_ONE;
    tracing_lock();
    struct traced_collective collective = {
        shape,       record->row_plus_one, has_root ? root_in_world(record, comm.handle, root) : -1,
        volume.sent, volume.received,      LOAD(record->collectives)};
    ADD(record->collectives, 1);
    struct operation *operation = operation_for(request, OPERATION_COLLECTIVE);
    if (operation)
        operation->collective = collective;
    uint64_t number = operation ? operation->request : 0;
    tracing_unlock();
    if (request.form != FORM_PERSISTENT)
        trace_collective(call, &collective, number);
}

static uint64_t number_for(struct traced_request request)
{
    const struct operation *operation = operation_for(request, OPERATION_OTHER);
    return operation ? operation->request : 0;
}

void traced_one_sided(struct call call, MPI_Win window, int target, struct volume volume,
                      struct traced_request request)
{
    if (target == MPI_PROC_NULL)
        return;
    tracing_lock();
    struct target *known = &targets[hash_mix((uintptr_t)window, (uint64_t)target) % KNOWN_TARGETS];
    MPI_Group group;
    if (!known->is_known || known->window != window || known->rank != target) {
        *known = (struct target){true, window, target, PEER_OUTSIDE_JOB};
        if (PMPI_Win_get_group(window, &group) == MPI_SUCCESS) {
            known->world_rank = group_world_rank(group, target);
            PMPI_Group_free(&group);
        }
    }
    int world_rank = known->world_rank;
    uint64_t number = number_for(request);
    tracing_unlock();
    trace_one_sided(call, world_rank, volume.sent, volume.received, number);
}

void traced_window_freed(void)
{
    tracing_lock();
    memset(targets, 0, sizeof targets);
    tracing_unlock();
}

/* ROMIO takes time in proportion to the position to tell it, so we follow it ourselves. */
static struct pointer *pointer_of(MPI_File file)
{
    struct pointer *pointer = &pointers[hash_mix(0, (uintptr_t)file) % KNOWN_FILES];
    if (pointer->file != file)
        *pointer = (struct pointer){file, -1, 0};
    return pointer;
}

void traced_file_seek(MPI_File file, MPI_Offset offset, uint64_t unit)
{
    tracing_lock();
    struct pointer *pointer = pointer_of(file);
    pointer->offset = offset;
    pointer->unit = unit ? unit : pointer->unit;
    tracing_unlock();
}

MPI_Offset traced_file_pointer(MPI_File file, uint64_t bytes)
{
    tracing_lock();
    struct pointer *pointer = pointer_of(file);
    MPI_Offset start = pointer->offset;
    bool is_known = start >= 0 && pointer->unit;
    pointer->offset = is_known ? start + (MPI_Offset)(bytes / pointer->unit) : -1;
    uint64_t unit = pointer->unit;
    tracing_unlock();
    MPI_Offset end;
    if (is_known)
        return start;
    if (!unit || PMPI_File_get_position(file, &end) != MPI_SUCCESS)
        return -1;
    traced_file_seek(file, end, 0);
    return end - (MPI_Offset)(bytes / unit);
}

void traced_file(struct call call, const struct file_call *io, enum file_action action,
                 MPI_File file, MPI_Offset offset, uint64_t bytes, struct traced_request request)
{
    if (!io->operation)
        return;
    MPI_Offset in_bytes = -1;
    if (offset < 0 || bytes == 0 ||
        PMPI_File_get_byte_offset(file, offset, &in_bytes) != MPI_SUCCESS)
        in_bytes = -1;
    tracing_lock();
    uint64_t number = number_for(request);
    tracing_unlock();
    trace_file(call, io->operation->file, action, in_bytes, bytes, number);
}
