/* Loads the patcher as the program starts, if the settings ask for it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "lib/base/files.h"
#include "lib/base/loaded.h"
#include "lib/base/prefixes.h"
#include "lib/core/functions.h"
#include "lib/core/handover.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/features/functions/patcher.h"
#include "lib/output/lineage.h"

#define USE_HOOKS "build the program with profcc --functions instead"

static struct buffer advice;
static bool has_advised;

static PRINTF_LIKE(1) void stay_silent(const char *format, ...)
{
    (void)format;
}

static bool is_asked_for(void)
{
    static struct settings settings;
    const char *wish = getenv(VARIABLE_PREFIX "FUNCTIONS");
    if (!wish && !getenv(VARIABLE_PREFIX "FUNCTIONS_PATTERN") && !getenv(CONFIG_VARIABLE))
        return false;
    settings_load(&settings, stay_silent);
    settings.functions |= !wish && settings.functions_pattern[0];
    /* A JVM has an agent of its own, and walks its stacks itself. */
    return settings.functions && settings.enable && !loaded_symbol("JLI_Launch", NULL) &&
           !loaded_symbol("JNI_CreateJavaVM", NULL);
}

/* Such as a shell, or `env` in a script around the real program. */
static bool is_system_tool(void)
{
    static const char *const folders[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"};
    /* Wherever they are installed, as by conda or with an MPI. */
    static const char *const launchers[] = {
        "sh",      "bash",  "dash", "zsh",     "tcsh",    "env",     "time",
        "timeout", "make",  "perl", "numactl", "taskset", "mpiexec", "mpirun",
        "orterun", "orted", "prte", "prterun", "prted",   "srun",    "hydra_pmi_proxy"};
    char path[PATH_MAX];
    if (lineage() == LINEAGE_NO_PROFRUN || !realpath("/proc/self/exe", path))
        return false;
    const char *name = base_name(path);
    for (size_t i = 0; i < LENGTH_OF(launchers); i++)
        if (strlen(launchers[i]) == strcspn(name, ".") &&
            strncmp(name, launchers[i], strlen(launchers[i])) == 0)
            return true;
    return !loaded_symbol("PMPI_Init", NULL) && STARTS_WITH_ANY(path, folders);
}

#if defined(__x86_64__) && defined(HAVE_CAPSTONE)
static void patch(void)
{
    const char *own_path = loaded_path((const void *)is_asked_for);
    if (!own_path || strncmp(base_name(own_path), "libprof.so", strlen("libprof.so")) != 0) {
        buffer_append_text(&advice, "a program that is linked with our archives cannot patch "
                                    "itself; link the shared library, or " USE_HOOKS);
        return;
    }
    struct buffer path = {0};
    buffer_printf(&path, "%.*s" PATCHER_LIBRARY, (int)(base_name(own_path) - own_path), own_path);
    void *library = dlopen(buffer_text(&path), RTLD_NOW | RTLD_LOCAL);
    void *entry = library ? dlsym(library, PATCHER_SYMBOL) : NULL;
    if (entry)
        ((__typeof__(patch_program) *)entry)(&advice);
    else
        buffer_printf(&advice, "no function is patched: %s; install profmpi again", dlerror());
    buffer_free(&path);
}
#else
static void patch(void)
{
#ifdef __x86_64__
    buffer_append_text(&advice,
                       "no function is patched: capstone was missing when profmpi was "
                       "built; install libcapstone-dev and configure again, or " USE_HOOKS);
#else
    buffer_append_text(&advice, "no function is patched: that works on x86-64 only; " USE_HOOKS);
#endif
}
#endif

static void give_advice(void)
{
    if (advice.size) {
        note("%s", advice.bytes);
        has_advised = true;
    }
    buffer_free(&advice);
}

__attribute__((constructor(102))) static void at_load(void)
{
    int saved_errno = errno;
    if (!handover_is_active && is_asked_for()) {
        functions_are_incidental = is_system_tool() || lineage_is_helper();
        if (measured_thread()) {
            struct aside aside = step_aside();
            patch();
            if (!functions_are_incidental)
                give_advice();
            step_back(aside);
        }
    }
    errno = saved_errno;
}

static bool has_selection(void)
{
    const struct settings *settings = process_settings();
    return settings->select[0] || settings->functions_pattern[0];
}

/* Hooks and rewritten source show their functions only as they run. */
static void explain_idle_selection(bool has_run)
{
    if ((!threads_first() && !has_run) || !process_start() || !process_is_enabled() ||
        !has_selection())
        return;
    const struct settings *settings = process_settings();
    enum choice_outcome outcome = function_choice_outcome();
    if (outcome == CHOICE_KEPT_NONE && !functions_are_incidental)
        note("no function matches the selection, so none is timed; take names from `nm -C`, or "
             "from `pprof functions` after a run without a selection");
    else if (outcome == CHOICE_NEVER_MADE && has_run && !settings->functions &&
             !settings->functions_pattern[0] && !is_system_tool())
        note("the selection file had no functions to choose from; add --functions, or build the "
             "program with profcc --functions");
}

/* Only now is it known whether a tool was the program that the user meant. */
__attribute__((destructor)) static void at_exit(void)
{
    if (!(advice.size || has_selection() || getenv(VARIABLE_PREFIX "SELECT")) ||
        process_is_forked_child())
        return;
    struct aside aside = step_aside();
    bool has_run =
        process_has_measurements() || (lineage() == LINEAGE_STARTED && !lineage_has_run());
    if (has_run)
        give_advice();
    if (!has_advised)
        explain_idle_selection(has_run);
    step_back(aside);
}
