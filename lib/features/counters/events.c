#include "lib/features/counters/events.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/spelling.h"
#include "lib/features/counters/kernel_events.h"
#include "lib/features/counters/papi_events.h"

static const char *start_kernel_events(const struct event_plan *plan, struct event_reader *reader)
{
    const char *problem = NULL;
    for (int i = 0; i < plan->event_count && !problem; i++)
        if (plan->events[i].set == FROM_KERNEL)
            problem = kernel_event_start(plan->events[i].code, &reader->files[i]);
    return problem;
}

static const char *plan_last_event(struct event_plan *plan)
{
    struct event *event = &plan->events[plan->event_count - 1];
    const char *problem = papi_plan_last_event(plan);
    int code = kernel_event_code(event->name);
    if (!problem || code == NO_KERNEL_EVENT || papi_offers(event->name))
        return problem;
    event->set = FROM_KERNEL;
    event->code = code;
    struct event_reader trial = {0};
    const char *kernels_problem = start_kernel_events(plan, &trial);
    events_stop(&trial, false);
    bool is_preset = strncmp(event->name, "PAPI_", 5) == 0;
    return kernels_problem && is_preset ? problem : kernels_problem;
}

const char *event_plan_add(struct event_plan *plan, const char *name)
{
    bool is_cpu_time = spelling_distance(name, CPU_TIME) == 0;
    if (is_cpu_time)
        name = CPU_TIME;
    for (int i = 0; i < plan->event_count; i++)
        if (strcmp(plan->events[i].name, name) == 0)
            return NULL;
    if (plan->event_count == MOST_EVENTS)
        return "at most 32 counters can be measured at once";
    if (strlen(name) >= EVENT_NAME_SIZE)
        return "its name is longer than 255 bytes";

    struct event *event = &plan->events[plan->event_count++];
    snprintf(event->name, sizeof event->name, "%s", name);
    event->set = FROM_CPU_CLOCK;
    const char *problem = is_cpu_time ? NULL : plan_last_event(plan);
    if (problem)
        plan->event_count--;
    return problem;
}

const char *events_start(const struct event_plan *plan, struct event_reader *reader)
{
    for (reader->set_count = 0; reader->set_count < plan->set_count; reader->set_count++) {
        const char *problem =
            papi_start_set(plan, reader->set_count, &reader->sets[reader->set_count]);
        if (problem) {
            events_stop(reader, false);
            return problem;
        }
    }
    const char *problem = start_kernel_events(plan, reader);
    if (problem)
        events_stop(reader, false);
    return problem;
}

/* Both return a bit for each event that they have read. */
static uint32_t read_set(const struct event_plan *plan, const struct event_reader *reader, int set,
                         int64_t *values)
{
    long long counts[MOST_EVENTS];
    uint32_t mask = 0;
    if (!papi_read_set(reader->sets[set], counts))
        return 0;
    for (int i = 0, at = 0; i < plan->event_count; i++) {
        if (plan->events[i].set == set) {
            values[i] = counts[at++];
            mask |= 1U << i;
        }
    }
    return mask;
}

static uint32_t read_without_papi(const struct event_plan *plan, const struct event_reader *reader,
                                  int64_t *values)
{
    uint32_t mask = 0;
    for (int i = 0; i < plan->event_count; i++) {
        int set = plan->events[i].set;
        if (set == FROM_CPU_CLOCK)
            values[i] = (int64_t)clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        else if (set != FROM_KERNEL || !kernel_event_read(&reader->files[i], &values[i]))
            continue;
        mask |= 1U << i;
    }
    return mask;
}

bool events_read(const struct event_plan *plan, const struct event_reader *reader, int64_t *values)
{
    uint32_t mask = 0;
    for (int set = 0; set < reader->set_count; set++)
        mask |= read_set(plan, reader, set, values);
    mask |= read_without_papi(plan, reader, values);
    return mask == (UINT64_C(1) << plan->event_count) - 1;
}

/* PAPI's first component reads perf events. The others may open files or take locks. */
uint32_t events_peek(const struct event_plan *plan, const struct event_reader *reader,
                     int64_t *values)
{
    uint32_t mask = read_without_papi(plan, reader, values);
    for (int set = 0; set < reader->set_count; set++)
        if (plan->sets[set].component == 0)
            mask |= read_set(plan, reader, set, values);
    return mask;
}

void events_stop(struct event_reader *reader, bool thread_ends)
{
    for (int i = 0; i < MOST_EVENTS; i++)
        perf_close(&reader->files[i]);
    bool used_papi = reader->set_count > 0;
    while (reader->set_count > 0)
        papi_stop_set(reader->sets[--reader->set_count]);
    if (used_papi && thread_ends)
        papi_forget_thread();
}

const char *events_list(void (*visit)(const char *name, const char *description))
{
    visit(CPU_TIME, "CPU time of the thread, user and system");
    for (int code = 0; kernel_event_name(code); code++) {
        struct perf_file file = {0};
        if (!papi_offers(kernel_event_name(code)) && !kernel_event_start(code, &file))
            visit(kernel_event_name(code), kernel_event_description(code));
        perf_close(&file);
    }
    return papi_list(visit);
}
