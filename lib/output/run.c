#include "lib/output/run.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/base/message.h"
#include "lib/core/calls.h"
#include "lib/core/features.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/core/timers.h"
#include "lib/output/lineage.h"
#include "lib/output/profile.h"

/* Hosts that write to a network file system must not share a page. */
#define SLOT_ALIGNMENT 4096
#define ROOM_TO_GROW 2048

/* Recursive, for a signal handler that interrupts us and calls exit. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct job_description job;
static char folder[PATH_MAX];
static uint32_t sequence;
static struct buffer prepared;
static uint64_t slot_next, slot_end, rank_file_size;
static bool (*exit_check)(bool saw_mpi_start);
static _Atomic bool aborted;

static struct {
    bool exists;
    bool open;
    uint64_t ticks; /* while open, less the value at its start */
    uint64_t mpi_ticks;
    const struct thread *thread; /* that started MPI */
} span;

void run_describe(const struct job_description *description)
{
    job = *description;
}

bool run_is_described(void)
{
    return job.ranks > 0;
}

static void release_notes(void)
{
    notes_release(folder[0] ? folder : NULL, job.rank, job.ranks);
}

void run_create(void)
{
    /* An early PROF_DUMP has made one already. */
    if (process_is_enabled() && !folder[0])
        run_folder_create(folder, &job);
    release_notes();
}

void run_adopt(const char *adopted)
{
    snprintf(folder, sizeof folder, "%s", adopted);
    rank_file_size = 0;
    lineage_report_run();
    release_notes();
}

void run_join(void)
{
    if (job.ranks == 0) {
        job.rank = launcher()->rank;
        job.ranks = launcher()->ranks;
    }
    if (process_is_enabled() && !folder[0])
        run_folder_join(folder, &job);
    release_notes();
}

const char *run_folder(void)
{
    return folder;
}

static uint64_t mpi_ticks_so_far(void)
{
    return span.thread ? calls_total_ticks(span.thread) : 0;
}

void run_span_begins(void)
{
    if (span.open)
        return;
    span.exists = span.open = true;
    span.thread = measured_thread();
    span.ticks -= timebase_now();
    span.mpi_ticks -= mpi_ticks_so_far();
}

void run_span_ends(void)
{
    if (!span.open)
        return;
    span.open = false;
    span.mpi_ticks += mpi_ticks_so_far();
    span.ticks += timebase_now();
}

static bool has_something_to_write(void)
{
    return process_start() && process_is_enabled();
}

static void take_profile(struct buffer *chunk, struct thread *caller, enum process_status status,
                         int code)
{
    if (!(LOAD(caller->detour) & (DETOUR_UNATTACHED | DETOUR_OFF)))
        features_step(caller);
    struct process_state state = {job.rank, job.ranks,  ++sequence,    status,
                                  code,     span.ticks, span.mpi_ticks};
    if (span.open) {
        state.span_mpi_ticks += mpi_ticks_so_far();
        state.span_ticks += timebase_now();
    }
    /* No efficiency is better than a flattering one. */
    if (calls_were_left_out)
        state.span_ticks = state.span_mpi_ticks = 0;
    profile_encode(chunk, &state);
}

static bool write_in_slot(const struct buffer *chunk)
{
    char path[PATH_MAX];
    if (slot_next + chunk->size > slot_end || !join_path(path, folder, PROFILE_FILE) ||
        !write_file_at(path, 0, (off_t)slot_next, chunk->bytes, chunk->size))
        return false;
    slot_next += chunk->size;
    return true;
}

static bool write_in_rank_file(const char *run, const struct buffer *chunk)
{
    char path[PATH_MAX];
    if (!make_folders(run) || !run_folder_rank_file(path, run, job.rank) ||
        !write_file_at(path, 0, (off_t)rank_file_size, chunk->bytes, chunk->size))
        return false;
    rank_file_size += chunk->size;
    return true;
}

/* Returns whether the chunk is safe. Later writes then go to the same place. */
static bool write_elsewhere(const struct buffer *chunk, int error)
{
    char other[PATH_MAX];
    rank_file_size = slot_end = 0;
    for (unsigned number = 0; run_folder_fall_back(other, folder, number, &job); number++) {
        if (!other[0] || !write_in_rank_file(other, chunk))
            continue;
        notes_release(other, job.rank, job.ranks);
        note("cannot write in %s (%s), so profiles go to %s; copy any that are missing there "
             "into it",
             folder, strerror(error), other);
        memcpy(folder, other, sizeof folder);
        return true;
    }
    return false;
}

static void store(const struct buffer *chunk)
{
    static bool reported_loss;
    if (!folder[0])
        return;
    if (!chunk->failed && (write_in_slot(chunk) || write_in_rank_file(folder, chunk)))
        return;
    int error = chunk->failed ? ENOMEM : errno;
    if ((chunk->failed || !write_elsewhere(chunk, error)) && !reported_loss) {
        reported_loss = true;
        message("rank %d cannot write its profile in %s (%s) or in any fallback folder", job.rank,
                folder, strerror(error));
    }
}

/* Each host would make a shared file of its own, and those could not be copied together. */
static bool folder_is_shared(void)
{
    char path[PATH_MAX];
    if (join_path(path, folder, RUN_FILE) && access(path, F_OK) == 0)
        return true;
    make_folders(folder);
    note("%s was removed, or is not on a file system that all hosts share; copy the files of every "
         "host into one folder to read them together",
         folder);
    return false;
}

uint64_t run_prepare_slot(void)
{
    if (!has_something_to_write())
        return 0;
    struct aside aside = step_aside();
    pthread_mutex_lock(&lock);
    if (!folder[0])
        run_join();
    bool shared = folder[0] && folder_is_shared();
    take_profile(&prepared, aside.thread, STATUS_FINALIZING, 0);
    uint64_t room = 2 * prepared.size + ROOM_TO_GROW;
    slot_end = shared ? (room + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT : 0;
    pthread_mutex_unlock(&lock);
    step_back(aside);
    return slot_end;
}

void run_fill_slot(uint64_t offset)
{
    if (!has_something_to_write())
        return;
    struct aside aside = step_aside();
    pthread_mutex_lock(&lock);
    slot_next = offset;
    slot_end += offset;
    store(&prepared);
    buffer_free(&prepared);
    pthread_mutex_unlock(&lock);
    step_back(aside);
}

void run_write(enum process_status status, int code)
{
    if (!has_something_to_write())
        return;
    struct aside aside = step_aside();
    struct buffer chunk = {0};
    if (status == STATUS_ABORTED)
        aborted = true;
    pthread_mutex_lock(&lock);
    if (!folder[0])
        run_join();
    take_profile(&chunk, aside.thread, status, code);
    store(&chunk);
    pthread_mutex_unlock(&lock);
    buffer_free(&chunk);
    step_back(aside);
}

void run_check_at_exit(bool (*check)(bool saw_mpi_start))
{
    exit_check = check;
}

void run_finish(int exit_status)
{
    bool interrupted_start_up = this_thread == &ignored_thread && !threads_first();
    if (process_is_forked_child() || process_has_given_up() || aborted || interrupted_start_up)
        return;
    bool is_off = threads_first() && !process_is_enabled();
    bool has_warning = !is_off && exit_check && exit_check(span.exists);
    bool is_empty = !has_warning && !span.exists && !process_has_measurements();
    if (is_empty && (lineage() != LINEAGE_STARTED || lineage_has_run()))
        return;
    if (is_empty && launcher()->ranks > 1)
        note("no MPI call was seen; if the program has MPI linked into it statically, link it with "
             "libprofmpi.a");
    if (!threads_first())
        measured_thread();
    timers_warn_if_open(this_thread, "the program exited");
    run_write(span.open ? STATUS_NO_FINALIZE : STATUS_COMPLETE, exit_status);
}
