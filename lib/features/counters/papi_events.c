#include "lib/features/counters/papi_events.h"

#include "config.h"

#ifdef HAVE_PAPI
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "lib/base/compiler.h"
#include "lib/features/counters/papi_library.h"
#include "lib/features/counters/reasons.h"

static const char *explain(int error)
{
    switch (error) {
    case PAPI_ENOEVNT:
    case PAPI_ECMP_DISABLED:
        return NOT_OFFERED;
    case PAPI_EPERM:
        return NOT_PERMITTED;
    case PAPI_ECNFLCT:
    case PAPI_ECOUNT:
        return NOT_TOGETHER;
    default:
        return papi.strerror(error) ? papi.strerror(error) : "PAPI refuses it";
    }
}

static void discard_set(int handle)
{
    papi.cleanup_eventset(handle);
    papi.destroy_eventset(&handle);
}

const char *papi_start_set(const struct event_plan *plan, int set, int *handle)
{
    *handle = PAPI_NULL;
    int error = papi.create_eventset(handle);
    if (error != PAPI_OK)
        return explain(error);
    if (plan->sets[set].multiplexed) {
        error = papi.assign_eventset_component(*handle, plan->sets[set].component);
        error = error == PAPI_OK ? papi.set_multiplex(*handle) : error;
    }
    for (int i = 0; i < plan->event_count && error == PAPI_OK; i++)
        if (plan->events[i].set == set)
            error = papi.add_event(*handle, plan->events[i].code);
    error = error == PAPI_OK ? papi.start(*handle) : error;
    if (error == PAPI_OK)
        return NULL;
    discard_set(*handle);
    return explain(error);
}

bool papi_read_set(int handle, long long *values)
{
    return papi.read(handle, values) == PAPI_OK;
}

void papi_stop_set(int handle)
{
    long long values[MOST_EVENTS];
    papi.stop(handle, values);
    discard_set(handle);
}

void papi_forget_thread(void)
{
    papi.unregister_thread();
}

/* PAPI knows many events that the machine lacks, so only running one tells. */
static const char *try_set(const struct event_plan *plan, int set)
{
    int handle;
    long long values[MOST_EVENTS];
    const char *problem = papi_start_set(plan, set, &handle);
    if (problem)
        return problem;
    if (!papi_read_set(handle, values))
        problem = explain(PAPI_ECNFLCT);
    papi_stop_set(handle);
    return problem;
}

/* PAPI counts in user mode unless told otherwise, and there these events would stay at zero. */
static bool happens_in_kernel(const char *name)
{
    static const char *const names[] = {"CS",
                                        "CONTEXT-SWITCHES",
                                        "PERF_COUNT_SW_CONTEXT_SWITCHES",
                                        "MIGRATIONS",
                                        "CPU-MIGRATIONS",
                                        "PERF_COUNT_SW_CPU_MIGRATIONS",
                                        "CGROUP-SWITCHES",
                                        "PERF_COUNT_SW_CGROUP_SWITCHES"};
    const char *colon = strrchr(name, ':');
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        if (strcasecmp(colon ? colon + 1 : name, names[i]) == 0)
            return true;
    return false;
}

static const char *try_alone(struct event *event)
{
    char full_name[EVENT_NAME_SIZE + 16];
    snprintf(full_name, sizeof full_name, "%s%s", event->name,
             happens_in_kernel(event->name) ? ":u=1:k=1" : "");
    int error = papi.event_name_to_code(full_name, &event->code);
    if (error != PAPI_OK)
        return strncmp(event->name, "PAPI_", 5) == 0 && error != PAPI_ENOTPRESET
                   ? "this machine has no such preset"
                   : "PAPI knows no event of that name";
    struct event_plan alone = {.events = {{.code = event->code}}, .event_count = 1, .set_count = 1};
    return try_set(&alone, 0);
}

bool papi_offers(const char *name)
{
    struct event event;
    snprintf(event.name, sizeof event.name, "%s", name);
    return !papi_load() && !try_alone(&event);
}

const char *papi_plan_last_event(struct event_plan *plan)
{
    struct event *event = &plan->events[plan->event_count - 1];
    const char *problem = papi_load();
    if (problem || (problem = try_alone(event)))
        return problem;

    int component = papi.get_event_component(event->code);
    for (event->set = 0; event->set < plan->set_count; event->set++)
        if (plan->sets[event->set].component == component)
            break;
    if (event->set == plan->set_count) {
        plan->sets[plan->set_count].component = component;
        plan->sets[plan->set_count++].multiplexed = false;
        return NULL;
    }
    if (!try_set(plan, event->set))
        return NULL;
    bool *multiplexed = &plan->sets[event->set].multiplexed;
    if (!*multiplexed && papi.multiplex_init() == PAPI_OK) {
        *multiplexed = true;
        *multiplexed = !try_set(plan, event->set);
        if (*multiplexed)
            return NULL;
    }
    return explain(PAPI_ECNFLCT);
}

static void list_from(int code, int component, void (*visit)(const char *, const char *))
{
    for (int step = PAPI_ENUM_FIRST; papi.enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        PAPI_event_info_t info;
        struct event event;
        if (papi.get_event_info(code, &info) == PAPI_OK &&
            snprintf(event.name, sizeof event.name, "%s", info.symbol) < EVENT_NAME_SIZE &&
            !try_alone(&event))
            visit(event.name, info.long_descr);
    }
}

const char *papi_list(void (*visit)(const char *name, const char *description))
{
    const char *problem = papi_load();
    if (problem)
        return problem;
    list_from(PAPI_PRESET_MASK, 0, visit);
    for (int component = 0; component < papi.num_components(); component++)
        list_from(PAPI_NATIVE_MASK, component, visit);
    return NULL;
}

#else
#define NO_PAPI "profmpi was built without PAPI; install libpapi-dev and configure it again"

bool papi_offers(const char *name)
{
    (void)name;
    return false;
}

const char *papi_plan_last_event(struct event_plan *plan)
{
    (void)plan;
    return NO_PAPI;
}

const char *papi_start_set(const struct event_plan *plan, int set, int *handle)
{
    (void)plan, (void)set, (void)handle;
    return NO_PAPI;
}

bool papi_read_set(int handle, long long *values)
{
    (void)handle, (void)values;
    return false;
}

void papi_stop_set(int handle)
{
    (void)handle;
}

void papi_forget_thread(void)
{
}

const char *papi_list(void (*visit)(const char *name, const char *description))
{
    (void)visit;
    return NO_PAPI;
}
#endif
