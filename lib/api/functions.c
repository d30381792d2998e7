/* The functions of prof.h, apart from the timers' own in lib/core/timers.c. */
#include <stdio.h>

#include "api/prof.h"
#include "lib/core/features.h"
#include "lib/core/handover.h"
#include "lib/core/metadata.h"
#include "lib/core/paths.h"
#include "lib/core/process.h"
#include "lib/core/selection.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/core/timers.h"
#include "lib/core/tracing.h"
#include "lib/core/tree.h"
#include "lib/core/user_events.h"
#include "lib/features/counters/software.h"
#include "lib/output/run.h"
#include "lib/trace/details.h"
#include "lib/trace/switches.h"

/* Any call may be the first, even before our constructor's. */
static bool hands_over(void)
{
    return !measured_thread() && handover_is_active;
}

#define HAND_OVER(function, ...)                                                                   \
    do {                                                                                           \
        if (hands_over()) {                                                                        \
            HANDED_OVER(function)(__VA_ARGS__);                                                    \
            return;                                                                                \
        }                                                                                          \
    } while (0)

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

/* One byte past the limit on names is enough for it to be noticed. */
#define ROOM_FOR(text) (strnlen(text, LONGEST_NAME) + 32)

static void with_value(void (*call)(const char *, const char *), const char *name, const char *key,
                       long long value, const char *place)
{
    char full[ROOM_FOR(name) + ROOM_FOR(key)];
    snprintf(full, sizeof full, "%s [%s%s%lld]", name, key, *key ? "=" : "", value);
    call(full, place);
}

void prof_start_with(const char *name, const char *key, long long value, const char *place)
{
    with_value(prof_start, or_null(name), or_null(key), value, place);
}

void prof_stop_with(const char *name, const char *key, long long value, const char *place)
{
    with_value(prof_stop, or_null(name), or_null(key), value, place);
}

static void start_phase(const char *name, const char *place)
{
    (void)place;
    timer_start_in(GROUP_PHASE, name);
}

void prof_phase_start(const char *name, long long step)
{
    HAND_OVER(prof_phase_start, name, step);
    if (step < 0)
        start_phase(name, NULL);
    else
        with_value(start_phase, or_null(name), "", step, NULL);
}

void prof_phase_stop(const char *name, long long step, const char *place)
{
    if (step < 0)
        prof_stop(name, place);
    else
        with_value(prof_stop, or_null(name), "", step, place);
}

/* Unlike timers, these hold even while nothing is measured, as rank 0 may yet turn that on. */
static bool may_configure(void)
{
    measured_thread();
    return this_thread != &ignored_thread;
}

void prof_group(const char *pattern, const char *groups)
{
    HAND_OVER(prof_group, pattern, groups);
    if (may_configure())
        selection_assign(or_null(pattern), or_null(groups));
}

void prof_group_switch(const char *group, int on)
{
    HAND_OVER(prof_group_switch, group, on);
    if (may_configure())
        selection_switch(or_null(group), on);
}

/* NULL also during a pause. */
static struct thread *counting_thread(void)
{
    struct thread *thread = measured_thread();
    return thread && !(LOAD(thread->detour) & DETOUR_PAUSED) ? thread : NULL;
}

void prof_count(const char *name, long long amount)
{
    HAND_OVER(prof_count, name, amount);
    struct thread *thread = counting_thread();
    if (thread)
        software_counter_add(thread, or_null(name), amount);
}

prof_path prof_capture(void)
{
    if (hands_over())
        return HANDED_OVER(prof_capture)();
    struct thread *thread = measured_thread();
    return thread ? LOAD(thread->current) : NULL;
}

prof_path prof_run_under(prof_path path)
{
    if (hands_over())
        return HANDED_OVER(prof_run_under)(path);
    struct thread *thread = measured_thread();
    return thread ? path_move_to(thread, path) : NULL;
}

void prof_event(const char *name, double value)
{
    HAND_OVER(prof_event, name, value);
    struct thread *thread = counting_thread();
    if (thread)
        user_event_add(thread, or_null(name), NULL, value);
}

void prof_event_here(const char *name, double value)
{
    HAND_OVER(prof_event_here, name, value);
    struct thread *thread = counting_thread();
    if (thread)
        user_event_add(thread, or_null(name), LOAD(thread->current), value);
}

void prof_metadata(const char *key, const char *text)
{
    HAND_OVER(prof_metadata, key, text);
    if (!may_configure())
        return;
    struct aside aside = step_aside();
    metadata_set(or_null(key), or_null(text));
    step_back(aside);
}

void prof_pause(void)
{
    HAND_OVER(prof_pause, );
    process_pause(true);
}

void prof_resume(void)
{
    HAND_OVER(prof_resume, );
    process_pause(false);
}

void prof_dump(void)
{
    HAND_OVER(prof_dump, );
    if (!measured_thread())
        return;
    struct aside aside = step_aside();
    process_note_measurement();
    step_back(aside);
    run_checkpoint(CHECKPOINT_BY_PROGRAM);
}

void prof_trace_switch(int on)
{
    HAND_OVER(prof_trace_switch, on);
    struct thread *thread = measured_thread();
    if (!thread)
        return;
    trace_prepare(thread, false);
    features_step(thread);
    struct aside aside = step_aside();
    trace_switch(on);
    step_back(aside);
    trace_prepare(thread, false);
}

void prof_mark(const char *text)
{
    HAND_OVER(prof_mark, text);
    struct thread *thread = measured_thread();
    if (thread)
        trace_mark(thread, or_null(text));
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
