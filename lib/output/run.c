#include "lib/output/run.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/base/message.h"
#include "lib/base/sanitizer.h"
#include "lib/core/features.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/sampling.h"
#include "lib/core/storage.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/core/timers.h"
#include "lib/core/tracing.h"
#include "lib/format/run_folder.h"
#include "lib/image/snapshot.h"
#include "lib/output/checkpoints.h"
#include "lib/output/description.h"
#include "lib/output/lineage.h"
#include "lib/output/span.h"
#include "lib/output/streams.h"

/* Hosts that write to a network file system must not share a page. */
#define SLOT_ALIGNMENT 4096
#define ROOM_TO_GROW 2048
#define RANKS_STARTED_IN_A_SECOND 100

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct job_description job;
static char folder[PATH_MAX];
static _Atomic bool is_settled, awaits_mpi;
static bool is_shared_by_launch; /* the folder was joined under the launcher's name for the job */
static struct buffer prepared = {.paged = true};
static uint64_t slot_next, slot_end;
static bool (*exit_check)(bool saw_mpi_start);
static _Atomic bool has_ended;

/* A signal waits until the write is whole. */
static struct retreat take_turn(void)
{
    struct retreat turn = retreat_begin();
    hide_from_sanitizer(true);
    pthread_mutex_lock(&lock);
    if (job.ranks == 0) {
        job.rank = launcher()->rank;
        job.ranks = launcher()->ranks;
    }
    return turn;
}

static void end_turn(const struct retreat *turn)
{
    pthread_mutex_unlock(&lock);
    hide_from_sanitizer(false);
    retreat_end(turn);
}

static bool has_something_to_write(void)
{
    return process_start() && process_is_enabled();
}

static bool is_worth_a_run(void)
{
    return database()->process.has_measurements ||
           (lineage() == LINEAGE_STARTED && !lineage_has_run());
}

static void announce_folder(void)
{
    if (database()->process.has_measurements)
        lineage_report_run();
    record_folder(folder);
    notes_release(folder[0] ? folder : NULL, job.rank, job.ranks);
}

static void join_provisionally(void)
{
    if (folder[0] || !process_is_enabled())
        return;
    record_job(&job);
    run_folder_join(folder, &job);
    is_shared_by_launch = job.ranks > 1 && launcher()->job;
    announce_folder();
}

static void leave_folder(void)
{
    checkpoints_discard();
    if (folder[0] && is_settled)
        note("the start of a stream is in %s; copy its host-* files into the job's run", folder);
    else if (folder[0])
        run_folder_remove_if_unused(folder);
    folder[0] = '\0';
    record_folder(folder);
}

static void settle(void)
{
    announce_folder();
    awaits_mpi = false;
    is_settled = true;
    streams_release_held_blocks();
}

/* A folder from before MPI_Init is kept, unless the launcher's idea of the job was wrong. */
static void review_folder(void)
{
    if (is_shared_by_launch && (job.rank != launcher()->rank || job.ranks != launcher()->ranks))
        leave_folder();
    const struct blob *rows = database()->process.description;
    if (folder[0] && job.rank == 0 && rows)
        run_rewrite(folder, rows->bytes, rows->size);
}

void run_begin(void)
{
    struct retreat turn = take_turn();
    if (job.ranks == 1 && !awaits_mpi && database()->process.has_measurements)
        join_provisionally();
    else if (job.rank == 0 && !awaits_mpi && process_settings()->enable)
        make_folders(process_settings()->dir);
    end_turn(&turn);
}

void run_note_settings(void)
{
    struct retreat turn = take_turn();
    record_job(&job);
    record_binding();
    if (!process_is_enabled())
        leave_folder();
    end_turn(&turn);
}

void run_await_mpi(void)
{
    awaits_mpi = true;
}

void run_describe(const struct job_description *description)
{
    struct retreat turn = take_turn();
    job = *description;
    record_job(&job);
    end_turn(&turn);
}

void run_create(void)
{
    struct retreat turn = take_turn();
    review_folder();
    if (process_is_enabled() && !folder[0])
        run_folder_create(folder, &job);
    settle();
    end_turn(&turn);
}

void run_adopt(const char *adopted)
{
    struct retreat turn = take_turn();
    if (strcmp(folder, adopted) != 0)
        leave_folder();
    snprintf(folder, sizeof folder, "%s", adopted);
    settle();
    end_turn(&turn);
}

void run_join(void)
{
    struct retreat turn = take_turn();
    review_folder();
    join_provisionally();
    settle();
    end_turn(&turn);
}

const char *run_folder(void)
{
    return folder;
}

const char *run_settled_folder(void)
{
    return is_settled ? database()->process.folder : NULL;
}

void run_settle(void)
{
    if (is_settled || awaits_mpi || !is_worth_a_run())
        return;
    struct retreat turn = take_turn();
    join_provisionally();
    settle();
    end_turn(&turn);
}

/* Before the streams and the profile are taken, so that they agree. */
static void bring_up_to_date(struct thread *caller)
{
    if (LOAD(caller->detour) & (DETOUR_UNATTACHED | DETOUR_OFF))
        return;
    trace_prepare(caller, false);
    features_step(caller);
    trace_catch_up(caller);
}

static void take_profile(struct buffer *chunks, int status, int code)
{
    struct view view = view_of_own(database());
    threads_note_names();
    timebase_beat();
    snapshot_profile(chunks, &view, (struct stamp){++database()->process.sequence, status, code});
    timebase_beat();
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

static bool append(const char *run, const struct buffer *chunks)
{
    return make_folders(run) && run_append(run, chunks, 0);
}

/* Returns whether the chunk is safe. Later writes then go to the same place. */
static bool write_elsewhere(const struct buffer *chunk, int error)
{
    char other[PATH_MAX];
    slot_end = 0;
    if (!run_folder_write_elsewhere(other, folder, append, chunk))
        return false;
    notes_release(other, job.rank, job.ranks);
    note("cannot write in %s (%s), so profiles go to %s; copy any that are missing there into it",
         folder, strerror(error), other);
    memcpy(folder, other, sizeof folder);
    record_folder(folder);
    return true;
}

static bool store(const struct buffer *chunk)
{
    static bool reported_loss;
    if (!folder[0])
        return false;
    bool stored = !chunk->failed && (write_in_slot(chunk) || append(folder, chunk));
    int error = chunk->failed ? ENOMEM : errno;
    stored = stored || (!chunk->failed && write_elsewhere(chunk, error));
    /* Until the end, only the checkpoints have the streams' open blocks. */
    if (stored && (has_ended || !database()->streams))
        checkpoints_discard();
    if (!stored && !reported_loss) {
        reported_loss = true;
        message("rank %d cannot write its profile in %s (%s) or in any fallback folder%s", job.rank,
                folder, strerror(error),
                storage_has_file() ? "; make room, then run pprof on this host to recover it" : "");
    }
    return stored;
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

/* The streams come before the profile, which must have all the nodes and modules that they name. */
static void prepare_to_write(struct thread *caller)
{
    storage_free_descriptor();
    if (!is_settled || !folder[0]) {
        join_provisionally();
        settle();
    }
    record_binding();
    bring_up_to_date(caller);
    if (!has_ended)
        return;
    sampling_finish();
    streams_write_open_blocks();
}

uint64_t run_prepare_slot(void)
{
    if (!has_something_to_write())
        return 0;
    struct retreat turn = take_turn();
    prepare_to_write(turn.aside.thread);
    bool shared = folder[0] && folder_is_shared();
    take_profile(&prepared, STATUS_FINALIZING, 0);
    uint64_t room = 2 * prepared.size + ROOM_TO_GROW;
    slot_end = shared ? round_up(room, SLOT_ALIGNMENT) : 0;
    end_turn(&turn);
    return slot_end;
}

void run_fill_slot(uint64_t offset)
{
    if (!has_something_to_write())
        return;
    struct retreat turn = take_turn();
    slot_next = offset;
    slot_end += offset;
    store(&prepared);
    buffer_free(&prepared);
    end_turn(&turn);
}

void run_write(enum process_status status, int code)
{
    if (!has_something_to_write())
        return;
    struct retreat turn = take_turn();
    struct buffer chunk = PAGED_BUFFER;
    if (status != STATUS_FINALIZING) {
        has_ended = true;
        database()->process.code = code;
        database()->process.status = (int)status;
    }
    prepare_to_write(turn.aside.thread);
    take_profile(&chunk, (int)status, code);
    if (store(&chunk) && has_ended)
        storage_remove_file();
    buffer_free(&chunk);
    end_turn(&turn);
}

static int write_checkpoint(struct thread *caller)
{
    const struct process_record *process = &database()->process;
    struct buffer chunks = PAGED_BUFFER;
    struct view view = view_of_own(database());
    bring_up_to_date(caller);
    snapshot_streams(&chunks, &view);
    take_profile(&chunks, process->status, process->code);
    int file = checkpoint_write(folder, &chunks);
    buffer_free(&chunks);
    return file;
}

/* A large job is slow to start, and its ranks would all descend on the file system. */
static bool mpi_is_overdue(void)
{
    uint64_t age_s = (timebase_wall_now() - timebase_origin()) / timebase_ticks_per_second();
    return age_s >= (uint64_t)job.ranks / RANKS_STARTED_IN_A_SECOND;
}

bool run_checkpoint(enum checkpoint_reason reason)
{
    struct retreat turn = take_turn();
    bool is_last = database()->process.status != STATUS_RUNNING;
    bool may_join =
        reason == CHECKPOINT_DUE ? !awaits_mpi || mpi_is_overdue() : reason != CHECKPOINT_IF_FOLDER;
    if (!has_ended && !folder[0] && may_join && is_worth_a_run())
        join_provisionally();
    int file =
        !has_ended && folder[0] && process_is_enabled() ? write_checkpoint(turn.aside.thread) : -1;
    /* The program does not wait for the disk, even if it wants the lock meanwhile. */
    pthread_mutex_unlock(&lock);
    bool is_safe = file >= 0 && (reason == CHECKPOINT_BY_PROGRAM || fdatasync(file) == 0);
    if (file >= 0)
        close(file);
    if (is_safe && is_last)
        storage_remove_file();
    pthread_mutex_lock(&lock);
    end_turn(&turn);
    return file >= 0;
}

void run_check_at_exit(bool (*check)(bool saw_mpi_start))
{
    exit_check = check;
}

static void finish_without_run(void)
{
    struct retreat turn = take_turn();
    has_ended = true;
    leave_folder();
    storage_remove_file();
    end_turn(&turn);
}

void run_finish(int exit_status)
{
    bool interrupted_start_up = this_thread == &ignored_thread && !threads_first();
    if (process_is_forked_child() || process_has_given_up() || has_ended || interrupted_start_up)
        return;
    bool is_off = threads_first() && !process_is_enabled();
    bool has_warning = !is_off && exit_check && exit_check(span_has_begun());
    bool is_empty = !has_warning && !span_has_begun() && !process_has_measurements();
    if (is_empty && !is_settled && !is_worth_a_run()) {
        if (threads_first())
            finish_without_run();
        return;
    }
    if (is_empty && launcher()->ranks > 1)
        note("no MPI call was seen; if the program has MPI linked into it statically, link it with "
             "libprofmpi.a");
    if (!threads_first())
        measured_thread();
    timers_warn_if_open(this_thread, "the program exited");
    run_write(span_is_open() ? STATUS_NO_FINALIZE : STATUS_COMPLETE, exit_status);
}
