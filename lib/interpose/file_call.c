#include "lib/interpose/file_call.h"

#include "lib/core/timebase.h"
#include "lib/interpose/creation.h"
#include "lib/interpose/descriptors.h"
#include "lib/interpose/origin.h"

EXPORTED const bool times_files SHARED(times_files) = true;
const bool times_thread_creation = false;

static void begin(struct file_call *call, bool wanted, const char *name)
{
    timed_call_begin(&call->timed, wanted, CALL_USES_FILE, name);
    call->started = call->timed.routine ? timebase_now() : 0;
}

/* Returns the call's ticks. */
static uint64_t end(struct file_call *call)
{
    int64_t ticks = call->timed.routine ? (int64_t)(timebase_now() - call->started) : 0;
    timed_call_end(&call->timed);
    return ticks > 0 ? (uint64_t)ticks : 0;
}

static void count(const struct file_call *call, uint64_t ticks, ssize_t bytes)
{
    if (call->timed.routine && call->file)
        file_count_call(call->file, call->timed.routine, ticks, bytes > 0 ? (uint64_t)bytes : 0);
}

void file_call_begin(struct file_call *call, const char *name, const void *caller, int descriptor)
{
    call->file = is_programs_call(caller) ? descriptor_file(descriptor, NULL) : NULL;
    begin(call, call->file, name);
}

void file_call_begin_closing(struct file_call *call, const char *name, const void *caller,
                             int descriptor)
{
    call->file = descriptor_known_file(descriptor);
    descriptor_forget(descriptor);
    begin(call, call->file && is_programs_call(caller) && in_measured_process(), name);
}

void file_call_end(struct file_call *call, ssize_t bytes)
{
    count(call, end(call), bytes);
}

void file_call_begin_opening(struct file_call *call, const char *name, const void *caller)
{
    call->is_programs = is_programs_call(caller) && in_measured_process();
    begin(call, call->is_programs, name);
}

void file_call_end_opening(struct file_call *call, int descriptor, const char *path)
{
    uint64_t ticks = end(call);
    descriptor_forget(descriptor);
    call->file = call->is_programs ? descriptor_file(descriptor, path) : NULL;
    count(call, ticks, 0);
}
