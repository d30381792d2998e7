#include "lib/output/keeper.h"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/machine.h"
#include "lib/base/sanitizer.h"
#include "lib/base/signal_mask.h"
#include "lib/base/signal_names.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/sampling.h"
#include "lib/core/storage.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/image/files.h"
#include "lib/output/agent.h"
#include "lib/output/control.h"
#include "lib/output/own_thread.h"
#include "lib/output/run.h"
#include "lib/output/streams.h"
#include "lib/trace/switches.h"

/* SIGKILL loses the time since the last beat, which is kept below this share of the run. */
#define BEATS_IN_A_RUN 100
#define SHORTEST_BEAT (8 * MILLISECOND)
#define LONGEST_BEAT (256 * MILLISECOND)
#define FIRST_CHECKPOINT SECOND
#define LONGEST_WAIT (5 * SECOND)
#define NOT_EXITING INT_MIN
#define CRASH_SURVIVED_AFTER (10 * SECOND)

static _Atomic bool is_wanted, is_running;
static _Atomic uint32_t requested, served, wakings;
static _Atomic int exit_status = NOT_EXITING;
static sigset_t programs_mask;

static pthread_key_t end_of_main;
static _Atomic bool watches_main, main_has_ended;

static const struct thread *_Atomic faulted;
static struct whereabouts {
    const struct node *node;
    uint64_t ticks;
} faulted_at;

/* Times are of CLOCK_MONOTONIC. */
struct schedule {
    uint64_t started, last_checkpoint, last_look_around, crashed;
    bool has_checkpoint, has_tidied;
};

static void wait_for_change(_Atomic uint32_t *word, uint32_t value, uint64_t nanoseconds)
{
    struct timespec limit = timespec_of(nanoseconds);
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &limit, NULL, 0);
}

static void wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* On round times of day, so that all ranks are disturbed together rather than one after another. */
static uint64_t until_next_beat(uint64_t age)
{
    uint64_t beat = SHORTEST_BEAT;
    while (beat < LONGEST_BEAT && 2 * beat <= age / BEATS_IN_A_RUN)
        beat *= 2;
    return beat - clock_nanoseconds(CLOCK_REALTIME) % beat;
}

static struct whereabouts whereabouts_of(const struct thread *thread)
{
    const struct node *node = thread ? LOAD(thread->current) : NULL;
    return (struct whereabouts){node, node ? LOAD(node->ticks) : 0};
}

void keeper_note_fault(void)
{
    faulted_at = whereabouts_of(this_thread);
    faulted = this_thread;
}

/* Some programs, such as a JVM, handle their faults and go on. Returns whether that has happened.
 */
static bool forget_survived_crash(struct schedule *schedule, uint64_t now)
{
    struct process_record *process = &database()->process;
    int signal = process->code;
    if (process->status != STATUS_RUNNING || !signal_is_crash(signal)) {
        schedule->crashed = 0;
        return false;
    }
    schedule->crashed = schedule->crashed ? schedule->crashed : now;
    struct whereabouts present = whereabouts_of(faulted);
    bool has_moved = present.node != faulted_at.node || present.ticks != faulted_at.ticks;
    return (has_moved || now - schedule->crashed > CRASH_SURVIVED_AFTER) &&
           atomic_compare_exchange_strong(&process->code, &signal, 0);
}

static void keep_checkpoints(struct schedule *schedule, uint64_t now)
{
    /* A dying process only waits for the other ranks, which is no time of the program's. */
    const struct process_record *process = &database()->process;
    uint64_t interval = process->status == STATUS_RUNNING ? process->checkpoint_s * SECOND : 0;
    uint32_t request = requested;
    enum checkpoint_reason reason;
    if (request != served || forget_survived_crash(schedule, now))
        reason = CHECKPOINT_FORCED;
    else if (interval && now - schedule->last_checkpoint + LONGEST_BEAT >= interval)
        reason = CHECKPOINT_DUE;
    else if (interval && !schedule->has_checkpoint && now - schedule->started >= FIRST_CHECKPOINT &&
             database()->process.folder)
        reason = CHECKPOINT_IF_FOLDER;
    else
        return;
    if (exit_status == NOT_EXITING)
        run_checkpoint(reason);
    else
        run_finish(exit_status);
    schedule->has_checkpoint = database()->process.folder != NULL;
    schedule->last_checkpoint = now;
    served = request;
    wake(&served);
}

/* A program whose main thread calls pthread_exit ends with its last thread, which must not be ours.
 */
static bool program_has_ended(struct schedule *schedule, uint64_t now)
{
    /* Asking takes a descriptor for a moment, which the program might notice. */
    if (!main_has_ended && (watches_main || now - schedule->last_look_around < SECOND))
        return false;
    schedule->last_look_around = now;
    int others = threads_beyond_ended_main();
    return others < 0 ? main_has_ended && machine_identity() == 0
                      : others <= 1 + agent_is_running();
}

static void note_end_of_main(void *unused)
{
    (void)unused;
    main_has_ended = true;
}

void keeper_watch_main_thread(void)
{
    watches_main = syscall(SYS_gettid) == getpid() &&
                   pthread_key_create(&end_of_main, note_end_of_main) == 0 &&
                   pthread_setspecific(end_of_main, &end_of_main) == 0;
}

static void do_chores(struct schedule *schedule, uint64_t now)
{
    sampling_do_chores();
    if (streams_hold_too_much())
        run_settle();
    if (agent_keep_up())
        run_checkpoint(CHECKPOINT_IF_FOLDER);
    control_answer_mailbox();
    trace_pass_time();
    if (storage_failure())
        note("the profile outgrew this host's own storage (%s), so SIGKILL would lose what follows "
             "the last checkpoint; give --live-dir a local folder with room",
             strerror(storage_failure()));
    /* What killed jobs left here goes to their runs, in case pprof never runs on this host. */
    if (!schedule->has_tidied && now - schedule->started >= 2 * FIRST_CHECKPOINT) {
        schedule->has_tidied = true;
        images_visit(process_settings()->live_dir, image_tidy, NULL);
    }
}

static void *keep(void *unused)
{
    struct aside aside = step_aside();
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    struct schedule schedule = {now, now, now, 0, false, false};
    prctl(PR_SET_NAME, "profmpi");
    hide_from_sanitizer(true);
    for (; is_wanted && !program_has_ended(&schedule, now);
         now = clock_nanoseconds(CLOCK_MONOTONIC)) {
        uint32_t wakings_seen = wakings;
        timebase_beat();
        keep_checkpoints(&schedule, now);
        if (requested == served)
            do_chores(&schedule, now);
        wait_for_change(&wakings, wakings_seen, until_next_beat(now - schedule.started));
    }
    agent_stop();
    hide_from_sanitizer(false);
    is_running = false;
    /* As the last thread, it goes on to run the program's exit handlers. */
    if (is_wanted) {
        step_back(aside);
        restore_signals(&programs_mask);
    }
    return unused;
}

void keeper_set_running(bool running)
{
    is_wanted = running;
    if (!running || atomic_exchange(&is_running, true))
        return;
    pthread_t thread;
    programs_mask = block_signals();
    int error = own_thread_create(&thread, keep);
    restore_signals(&programs_mask);
    if (!error) {
        pthread_detach(thread);
        return;
    }
    is_running = false;
    database()->process.checkpoint_s = 0;
    note("cannot start a thread (%s), so there are no checkpoints", strerror(error));
}

bool keeper_is_running(void)
{
    return is_running;
}

void keeper_wake(void)
{
    wakings++;
    wake(&wakings);
}

void keeper_force_checkpoint(void)
{
    uint64_t deadline = clock_nanoseconds(CLOCK_MONOTONIC) + LONGEST_WAIT;
    uint32_t request = ++requested;
    keeper_wake();
    for (uint32_t done; is_running && (int32_t)((done = served) - request) < 0 &&
                        clock_nanoseconds(CLOCK_MONOTONIC) < deadline;)
        wait_for_change(&served, done, LONGEST_BEAT);
}

void keeper_finish_run(int status)
{
    if (!is_running || process_is_forked_child())
        return;
    /* That a signal led to this is worth more than the status. */
    if (database()->process.code == 0)
        exit_status = status & 0xff;
    else
        atomic_compare_exchange_strong(&database()->process.status, &(int){STATUS_RUNNING},
                                       STATUS_KILLED);
    keeper_force_checkpoint();
}
