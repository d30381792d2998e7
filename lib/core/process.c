#include "lib/core/process.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/base/loaded.h"
#include "lib/base/message.h"
#include "lib/core/features.h"
#include "lib/core/functions.h"
#include "lib/core/handover.h"
#include "lib/core/hooks.h"
#include "lib/core/modules.h"
#include "lib/core/notes.h"
#include "lib/core/selection.h"
#include "lib/core/storage.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/core/timers.h"
#include "lib/core/tracing.h"
#include "lib/core/unwind.h"

static char start_directory[PATH_MAX];
static pid_t measured_pid;
static bool started;
static _Atomic bool given_up;

/* Other threads may be reading the first while rank 0's arrive in the second. */
static struct settings own_settings, job_settings;
static const struct settings *_Atomic settings = &own_settings;

static void leave_child_alone(void)
{
    this_thread = &ignored_thread;
    storage_make_private();
}

static void note_beginnings(void)
{
    timebase_start();
    measured_pid = getpid();
    if (!getcwd(start_directory, sizeof start_directory))
        start_directory[0] = '.';
    launcher();
    modules_note_permanent();
    handover_look_for_shared_copy();
    given_up = handover_is_active;
    pthread_atfork(NULL, NULL, leave_child_alone);
}

void process_loaded(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, note_beginnings);
}

static void check_preloaded(bool wanted, const char *setting, const char *symbol)
{
    if (wanted && !loaded_symbol(symbol, NULL))
        note("the setting %s needs a preloaded library, so it is ignored; start the program with "
             "profrun --%s",
             setting, setting);
}

static void apply_settings(struct thread *thread)
{
    bool detour = process_is_enabled() && features_configure(settings, thread);
    if (process_is_enabled() && settings->stack_depth > 1) {
        unwind_load();
        detour = true;
    }
    check_preloaded(process_is_enabled() && settings->threads, "threads", "profmpi_times_threads");
    check_preloaded(process_is_enabled() && settings->files, "files", "profmpi_times_files");
    check_preloaded(process_is_enabled() && settings->heap, "heap", "profmpi_follows_heap");
    selection_configure(settings);
    trace_configure();
    threads_set_detour(DETOUR_FEATURES, detour || !timebase_uses_cycle_counter());
    threads_set_detour(DETOUR_OFF, !process_is_enabled());
}

static void make_absolute(char path[PATH_MAX])
{
    char absolute[PATH_MAX];
    if (join_path(absolute, start_directory, path))
        memcpy(path, absolute, strlen(absolute) + 1);
}

extern void memory_sanitizer_start(void) __asm__("__msan_init") __attribute__((weak));

static void start(void)
{
    /* It takes all that we write for uninitialised, and would end the program. */
    if (memory_sanitizer_start) {
        message("not measuring: the program was built with MemorySanitizer; build it without");
        return;
    }
    settings_load(&own_settings, note);
    own_settings.trace |= own_settings.sample && own_settings.sample_trace;
    make_absolute(own_settings.dir);
    make_absolute(own_settings.live_dir);
    timebase_choose(own_settings.cycle_counter);
    hook_process_starts();
    apply_settings(NULL);
    started = threads_start();
    if (started)
        hook_process_started();
}

bool process_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    process_loaded();
    if (process_is_forked_child() || handover_is_active)
        return false;
    pthread_once(&once, start);
    return started;
}

bool process_is_forked_child(void)
{
    return getpid() != measured_pid;
}

const char *process_start_directory(void)
{
    return start_directory;
}

const struct settings *process_settings(void)
{
    return settings;
}

void process_measure_provisionally(void)
{
    measured_thread();
    if (started && !given_up && !process_is_forked_child())
        threads_set_detour(DETOUR_OFF, false);
}

void process_adopt_settings(const struct settings *adopted)
{
    struct aside aside = step_aside();
    job_settings = *adopted;
    settings = &job_settings;
    apply_settings(aside.thread);
    hook_settings_changed();
    step_back(aside);
    struct thread *thread = measured_thread();
    if (thread)
        timers_measure_cost(thread);
}

void process_give_up(void)
{
    given_up = true;
    struct aside aside = step_aside();
    threads_set_detour(DETOUR_OFF, true);
    if (threads_first() && !process_is_forked_child())
        hook_settings_changed();
    step_back(aside);
}

bool process_has_given_up(void)
{
    return given_up;
}

bool process_is_enabled(void)
{
    return settings->enable && !given_up;
}

void process_note_measurement(void)
{
    _Atomic bool *noted = &database()->process.has_measurements;
    if (!LOAD(*noted) && !atomic_exchange(noted, true))
        hook_first_measurement();
}

bool process_has_measurements(void)
{
    bool threads_count = !functions_are_incidental && !hook_is_helper();
    return threads_first() &&
           (database()->process.has_measurements || (threads_first()->next && threads_count));
}

void process_set_paused(bool paused)
{
    /* The trace stops first and starts last, so it never sees the clock stand still. */
    if (paused)
        trace_note_pause(true);
    threads_set_detour(DETOUR_PAUSED, paused);
    if (!paused)
        trace_note_pause(false);
}

void process_pause(bool paused)
{
    struct thread *thread = measured_thread();
    if (!thread)
        return;
    features_step(thread);
    struct aside aside = step_aside();
    process_set_paused(paused);
    step_back(aside);
    trace_prepare(thread, false);
}
