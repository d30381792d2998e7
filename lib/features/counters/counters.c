#include "lib/features/counters/counters.h"

#include <stdio.h>
#include <string.h>

#include "lib/core/blob.h"
#include "lib/core/notes.h"
#include "lib/features/counters/cpu_clock.h"
#include "lib/features/counters/events.h"
#include "lib/format/encode.h"

_Static_assert(MOST_EVENTS <= MOST_MEASURED_COUNTERS, "the database has room for them");

struct thread_counters {
    bool failed;
    bool running;
    struct event_reader reader;
    int64_t last[MOST_EVENTS];
    int64_t totals[MOST_EVENTS];
    struct cpu_clock implied_clock;
};

/* The process's own choice, then rank 0's if that differs. */
static struct event_plan plans[2];
static const struct event_plan *_Atomic current_plan = &plans[0];
static char requested[sizeof((struct settings *)0)->counters + sizeof "," CPU_TIME];
/* Whether the only counter is the CPU time that sampling adds. */
static _Atomic bool is_only_implied;

static void stop_reading(struct thread_counters *counters, bool thread_ends)
{
    events_stop(&counters->reader, thread_ends);
    cpu_clock_stop(&counters->implied_clock);
    counters->running = false;
}

static void record_plan(const struct event_plan *plan)
{
    static struct arena arena;
    struct buffer rows = {0};
    for (const struct event *event = plan->events; event < plan->events + plan->event_count;
         event++) {
        encode_text(&rows, event->name);
        if (event->set == FROM_CPU_CLOCK)
            encode_uint(&rows, COUNTER_NANOSECONDS);
        else if (event->set == FROM_KERNEL)
            encode_uint(&rows, 0);
        else
            encode_uint(&rows, plan->sets[event->set].multiplexed ? COUNTER_ESTIMATED : 0);
    }
    struct counter_list *list = arena_allocate(&arena, sizeof *list);
    if (list)
        *list = (struct counter_list){plan, (uint32_t)plan->event_count, blob_copy(&arena, &rows)};
    if (!list || !list->rows)
        note_out_of_memory();
    database()->counters = list;
    buffer_free(&rows);
}

static bool configure(const struct settings *settings, struct thread *thread)
{
    char list[sizeof requested], *rest;
    bool implies_cpu_time = settings->sample && settings->sample_trace;
    snprintf(list, sizeof list, "%s%s", settings->counters, implies_cpu_time ? "," CPU_TIME : "");
    if (strcmp(requested, list) == 0)
        return current_plan->event_count > 0;
    struct event_plan *plan = &plans[requested[0] != '\0'];
    memcpy(requested, list, sizeof list);
    is_only_implied = false;
    /* Trying events needs this thread's PAPI set to be idle. */
    if (thread && thread->counters)
        stop_reading(thread->counters, false);

    static struct event_plan trial;
    trial.event_count = trial.set_count = 0;
    for (char *name = strtok_r(list, ", \t", &rest); name; name = strtok_r(NULL, ", \t", &rest)) {
        const char *problem = event_plan_add(&trial, name);
        if (problem)
            note("the counter %.200s is left out: %s. `profrun --list-counters` shows what works.",
                 name, problem);
    }
    *plan = trial;
    current_plan = plan;
    is_only_implied = implies_cpu_time && !settings->counters[0];
    record_plan(plan);
    return plan->event_count > 0;
}

static void give_up(struct thread *thread, const char *problem)
{
    note("a thread has no counters: %s", problem);
    stop_reading(thread->counters, false);
    thread->counters->failed = true;
    thread->counter_plan = NULL;
    thread->counter_count = 0;
}

static void start_reading(struct thread *thread, const struct event_plan *plan)
{
    struct thread_counters *counters = thread->counters;
    stop_reading(counters, false);
    thread->counter_plan = plan;
    thread->counter_totals = counters->totals;
    thread->counter_count = (unsigned)plan->event_count;
    const char *problem = events_start(plan, &counters->reader);
    counters->running = !problem && events_read(plan, &counters->reader, counters->last);
    if (!counters->running)
        give_up(thread, problem ? problem : "they cannot be read");
}

static struct counter_values *values_of(struct thread *thread, struct node *node,
                                        const struct event_plan *plan)
{
    struct counter_values *values = LOAD(node->counters);
    if (values && values->plan == plan)
        return values;
    values = arena_allocate(&thread->arena,
                            sizeof *values + (size_t)plan->event_count * sizeof values->values[0]);
    if (!values) {
        note_out_of_memory();
        return NULL;
    }
    values->plan = plan;
    node->counters = values;
    return values;
}

/* Never less than the last value, so the next true reading makes up for a wrong guess. */
static bool read_or_guess(struct thread_counters *counters, const struct event_plan *plan,
                          int64_t *values)
{
    if (!LOAD(is_only_implied) || plan->event_count != 1 || plan->events[0].set != FROM_CPU_CLOCK)
        return events_read(plan, &counters->reader, values);
    int64_t guess = cpu_clock_read(&counters->implied_clock);
    values[0] = guess > counters->last[0] ? guess : counters->last[0];
    return true;
}

static void step(struct thread *thread, bool paused)
{
    const struct event_plan *plan = current_plan;
    if (!LOAD(thread->counters))
        thread->counters = arena_allocate(&thread->arena, sizeof(struct thread_counters));
    struct thread_counters *counters = LOAD(thread->counters);
    if (!counters || counters->failed)
        return;
    if (!counters->running || LOAD(thread->counter_plan) != plan) {
        start_reading(thread, plan);
        return;
    }

    int64_t now[MOST_EVENTS];
    if (!read_or_guess(counters, plan, now)) {
        give_up(thread, "they cannot be read");
        return;
    }
    struct counter_values *values = paused ? NULL : values_of(thread, LOAD(thread->current), plan);
    for (int i = 0; i < plan->event_count; i++) {
        if (values) {
            ADD(values->values[i], now[i] - counters->last[i]);
            counters->totals[i] += now[i] - counters->last[i];
        }
        counters->last[i] = now[i];
    }
}

uint32_t counters_peek(const struct thread *thread, int64_t *values)
{
    const struct event_plan *plan = LOAD(thread->counter_plan);
    const struct thread_counters *counters = LOAD(thread->counters);
    if (!counters || !counters->running || plan != current_plan)
        return 0;
    uint32_t mask = events_peek(plan, &counters->reader, values);
    for (int i = 0; i < plan->event_count; i++) {
        int64_t since = mask >> i & 1 ? values[i] - counters->last[i] : 0;
        values[i] = counters->totals[i] + (since > 0 ? since : 0);
    }
    return mask;
}

static void thread_ends(struct thread *thread)
{
    if (thread->counters)
        stop_reading(thread->counters, true);
}

const struct feature counters_feature = {configure, step, thread_ends};
