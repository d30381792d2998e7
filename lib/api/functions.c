/* The functions of prof.h, apart from the timers' own in lib/core/timers.c. */
#include "api/prof.h"
#include "lib/base/launcher.h"
#include "lib/core/handover.h"
#include "lib/core/metadata.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/core/tree.h"
#include "lib/core/user_events.h"
#include "lib/output/run.h"

static const char *or_null(const char *text)
{
    return text ? text : "(null)";
}

const char *prof_start_method(const char *mangled_type, const char *function, const char *place)
{
    /* pprof demangles the type. One that is too long for the limit on names overflows. */
    size_t type_length = strnlen(mangled_type, LONGEST_NAME);
    char name[sizeof METHOD_MARK "::" + type_length + strlen(function)];
    char *end = mempcpy(stpcpy(name, METHOD_MARK), mangled_type, type_length);
    stpcpy(stpcpy(end, "::"), function);
    return prof_start_scope(name, place);
}

static void add_event(struct thread *thread, const char *name, bool here, double value)
{
    if (!(LOAD(thread->detour) & DETOUR_PAUSED))
        user_event_add(thread, or_null(name), here ? LOAD(thread->current) : NULL, value);
}

void prof_event(const char *name, double value)
{
    struct thread *thread = measured_thread();
    if (thread)
        add_event(thread, name, false, value);
    else if (handover_is_active)
        HANDED_OVER(prof_event)(name, value);
}

void prof_event_here(const char *name, double value)
{
    struct thread *thread = measured_thread();
    if (thread)
        add_event(thread, name, true, value);
    else if (handover_is_active)
        HANDED_OVER(prof_event_here)(name, value);
}

void prof_metadata(const char *key, const char *text)
{
    if (measured_thread()) {
        struct aside aside = step_aside();
        metadata_set(or_null(key), or_null(text));
        step_back(aside);
    } else if (handover_is_active) {
        HANDED_OVER(prof_metadata)(key, text);
    }
}

void prof_pause(void)
{
    process_pause(true);
    if (handover_is_active)
        HANDED_OVER(prof_pause)();
}

void prof_resume(void)
{
    process_pause(false);
    if (handover_is_active)
        HANDED_OVER(prof_resume)();
}

void prof_dump(void)
{
    if (!measured_thread()) {
        if (handover_is_active)
            HANDED_OVER(prof_dump)();
    } else if (launcher()->ranks > 1 && !run_is_described()) {
        note("PROF_DUMP is ignored before MPI_Init, when the job has no folder yet");
    } else {
        run_write(STATUS_RUNNING, 0);
    }
}

static bool is_named(const struct node *node, const char *name)
{
    return node && strcmp(node->text, name) == 0;
}

static bool is_inside_itself(const struct node *node)
{
    const struct node *outer = node->parent;
    while (outer && outer->name != node->name)
        outer = outer->parent;
    return outer != NULL;
}

struct prof_totals prof_query(const char *name)
{
    struct prof_totals totals = {0, 0, 0};
    const struct thread *thread = measured_thread();
    if (!thread)
        return handover_is_active ? HANDED_OVER(prof_query)(name) : totals;
    name = or_null(name);
    uint64_t now = timebase_now(), inclusive = 0, exclusive = 0;
    for (const struct node *node = thread->root; node; node = node->next) {
        uint64_t ticks = tree_settle_ticks(LOAD(node->ticks), now);
        if (is_named(node->parent, name))
            exclusive -= ticks;
        if (is_named(node, name)) {
            totals.calls += (long long)LOAD(node->calls);
            exclusive += ticks;
            inclusive += is_inside_itself(node) ? 0 : ticks;
        }
    }
    double ticks_per_second = (double)timebase_ticks_per_second();
    totals.inclusive_s = (double)inclusive / ticks_per_second;
    totals.exclusive_s = (double)(int64_t)exclusive / ticks_per_second;
    return totals;
}
