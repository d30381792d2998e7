#include "lib/mpi/tracing_state.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t last_request;

void tracing_lock(void)
{
    if (mpi_is_threaded)
        pthread_mutex_lock(&lock);
}

void tracing_unlock(void)
{
    if (mpi_is_threaded)
        pthread_mutex_unlock(&lock);
}

uint64_t next_request_number(void)
{
    return ++last_request;
}

struct operation *operation_for(struct traced_request request, enum operation_kind kind)
{
    struct operation *operation = request.form == FORM_BLOCKING
                                      ? NULL
                                      : operation_add((uintptr_t)request.handle, false, kind,
                                                      request.form == FORM_PERSISTENT);
    if (operation && !operation->is_persistent)
        operation->request = next_request_number();
    return operation;
}

struct communicator *traced_record(struct traced_comm comm)
{
    struct communicator *record = comm.record ? comm.record : communicator_of(comm.handle);
    if (record && !record->row_plus_one)
        communicator_list(record);
    return record;
}

uint64_t traced_operations(void)
{
    tracing_lock();
    uint64_t made = operations_made();
    tracing_unlock();
    return made;
}
