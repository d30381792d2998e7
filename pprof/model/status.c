#include "pprof/model/status.h"

#include <inttypes.h>

#include "lib/base/clock.h"
#include "lib/base/machine.h"
#include "lib/base/signal_names.h"

/* For a slow file system, and for clocks that differ between hosts. */
#define GRACE_S 15
#define LEVELS_AT_EACH_END 8

bool process_is_running(const struct process *process)
{
    if (process->status != STATUS_RUNNING)
        return false;
    if (process->machine && process->machine == machine_identity())
        return process_birth(process->pid) == process->birth;
    double taken_s =
        (double)process->started_ns / 1e9 + (double)process->wall_ticks / process->ticks_per_second;
    double age_s = (double)clock_nanoseconds(CLOCK_REALTIME) / 1e9 - taken_s;
    return !process->checkpoint_s || age_s < 2 * (double)process->checkpoint_s + GRACE_S;
}

bool process_has_exit_code(const struct process *process)
{
    return process->status == STATUS_COMPLETE || process->status == STATUS_NO_FINALIZE ||
           process->status == STATUS_ABORTED;
}

static const char *ending_by(int64_t signal, const char *unless_crashed, struct pool *pool)
{
    return pool_printf(pool, "%s %s", signal_is_crash(signal) ? "crashed with" : unless_crashed,
                       signal_name(signal));
}

const char *profile_status(const struct profile *profile, struct pool *pool)
{
    const struct process *process = &profile->process;
    switch (process->status) {
    case STATUS_COMPLETE:
        return "complete";
    case STATUS_RUNNING:
        if (process_is_running(process))
            return "running";
        return process->code ? ending_by(process->code, "ended after", pool)
                             : "killed after its last checkpoint";
    case STATUS_FINALIZING:
        return "in MPI_Finalize";
    case STATUS_NO_FINALIZE:
        return "exited without MPI_Finalize";
    case STATUS_ABORTED:
        return pool_printf(pool, "called MPI_Abort with code %" PRId64, process->code);
    case STATUS_SIGNALLED:
        return ending_by(process->code, "killed by", pool);
    case STATUS_KILLED:
        return process->code ? ending_by(process->code, "ended after", pool)
                             : "killed (SIGKILL, _exit or exec)";
    default:
        return pool_printf(pool, "unknown status %" PRIu64, process->status);
    }
}

const char *thread_place(const struct thread *thread, const struct catalog *catalog,
                         struct pool *pool)
{
    if (thread->open_node == NO_INDEX)
        return NULL;
    size_t depth = 0;
    for (uint32_t node = thread->open_node; node; node = thread->nodes[node].parent)
        depth++;
    uint32_t node = thread->open_node;
    const char *place =
        pool_printf(pool, "%s", catalog_name(catalog, thread->nodes[node].name)->text);
    for (size_t level = 1; level < depth; level++) {
        node = thread->nodes[node].parent;
        if (level < LEVELS_AT_EACH_END || depth - level <= LEVELS_AT_EACH_END)
            place = pool_printf(pool, "%s => %s",
                                catalog_name(catalog, thread->nodes[node].name)->text, place);
        else if (level == LEVELS_AT_EACH_END)
            place = pool_printf(pool, "... => %s", place);
    }
    return place;
}
