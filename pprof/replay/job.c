#include "pprof/replay/job.h"

#include <pthread.h>
#include <stdlib.h>

#include "lib/base/hash.h"
#include "pprof/parallel/team.h"
#include "pprof/replay/replay.h"

static const struct chore *const chores[] = {&scan_chore, &follow_chore};
static const struct inquiry *const inquiries[] = {
    &messages_inquiry,  &bandwidth_inquiry, &backlog_inquiry, &collectives_inquiry,
    &transfers_inquiry, &waits_inquiry,     &critical_inquiry};

const struct inquiry *inquiry_called(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(inquiries); i++)
        if (strcmp(inquiries[i]->name, name) == 0)
            return inquiries[i];
    return NULL;
}

/* Differs if another process sees other files, as it may of a running job. */
static uint64_t fingerprint_of(const struct trace *trace)
{
    uint64_t hash = hash_mix(trace->communicators.count, (uint64_t)trace->end);
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        hash = hash_mix(hash, two_halves(thread->rank, thread->node_count));
        hash = hash_mix(hash_mix(hash, thread->event_count), (uint64_t)thread->end);
    }
    return hash;
}

/* Processes of one clock have the same correction, and usually follow each other. */
static void put_corrections(const struct trace *trace, struct buffer *out)
{
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct trace_process *process = &trace->processes.items[i];
        size_t size = process->knot_count * sizeof *process->knots;
        bool is_new = i == 0 || process->knot_count != process[-1].knot_count ||
                      (size && memcmp(process->knots, process[-1].knots, size) != 0);
        encode_uint(out, is_new);
        if (is_new)
            encode_bytes(out, process->knots, size);
    }
}

static void take_corrections(struct trace *trace, struct cursor in)
{
    LIST(struct time_knot) knots = {0};
    for (size_t i = 0; i < trace->processes.count; i++) {
        if (decode_uint(&in)) {
            struct cursor bytes = decode_bytes(&in);
            knots.count = cursor_left(&bytes) / sizeof *knots.items;
            wire_take(&bytes, LIST_RESERVE(knots, knots.count), knots.count * sizeof *knots.items);
        }
        if (knots.count)
            trace_correct(trace, i, knots.items, knots.count);
    }
    free(knots.items);
}

struct dispatch {
    const struct chore_plan *plan;
    struct buffer heading; /* what only other processes need */
};

static void describe(void *state, size_t block, struct buffer *task)
{
    const struct dispatch *dispatch = state;
    encode_bytes(task, dispatch->heading.bytes, dispatch->heading.size);
    task->failed |= dispatch->heading.failed;
    dispatch->plan->describe(dispatch->plan->state, block, task);
}

static bool merge(void *state, size_t block, struct cursor result)
{
    const struct dispatch *dispatch = state;
    return dispatch->plan->merge(dispatch->plan->state, block, result);
}

static bool work_here(void *context, struct cursor task, struct buffer *result)
{
    const struct chore_plan *plan = ((const struct dispatch *)context)->plan;
    decode_bytes(&task);
    plan->chore->work(plan->roster, task, result);
    return true;
}

void chore_run(const struct chore_plan *plan)
{
    static const struct job local_job = {"trace", work_here};
    const struct trace *trace = plan->roster->trace;
    struct dispatch dispatch = {.plan = plan};
    uint64_t fingerprint = fingerprint_of(trace);
    wire_put_text(&dispatch.heading, plan->chore->name);
    wire_put_text(&dispatch.heading, trace->run->folder);
    WIRE_PUT(&dispatch.heading, fingerprint);
    size_t processes;
    team_members(&processes);
    if (plan->is_shared && processes > 1)
        put_corrections(trace, &dispatch.heading);
    ordered_map(&(struct plan){.job = &local_job,
                               .context = &dispatch,
                               .stays_here = !plan->is_shared || plan->block_count == 1,
                               .block_count = plan->block_count,
                               .state = &dispatch,
                               .describe = describe,
                               .merge = merge});
    buffer_free(&dispatch.heading);
}

/* The lead finishes with one run before it sends tasks of the next. */
static struct {
    const char *folder; /* NULL while there is none */
    bool is_open;
    struct run run;
    struct trace trace;
    struct roster roster;
    uint64_t fingerprint;
    struct messages messages;
    struct pool pool;
} served;

void trace_job_close(void)
{
    if (!served.folder)
        return;
    roster_free(&served.roster);
    if (served.trace.run)
        trace_close(&served.trace);
    run_close(&served.run);
    messages_clear(&served.messages);
    pool_free(&served.pool);
    memset(&served, 0, sizeof served);
}

static bool turn_to_trace(const char *folder, uint64_t fingerprint, struct cursor corrections)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!served.folder || strcmp(served.folder, folder) != 0) {
        trace_job_close();
        served.folder = pool_printf(&served.pool, "%s", folder);
        served.is_open = run_open(&served.run, served.folder, &served.messages) &&
                         trace_open_uncorrected(&served.trace, &served.run, &served.messages);
        if (served.is_open) {
            take_corrections(&served.trace, corrections);
            served.roster = roster_of(&served.trace);
            served.fingerprint = fingerprint_of(&served.trace);
        }
    }
    pthread_mutex_unlock(&lock);
    return served.is_open && served.fingerprint == fingerprint;
}

static bool work_elsewhere(void *context, struct cursor task, struct buffer *result)
{
    (void)context;
    struct cursor heading = decode_bytes(&task);
    const char *name = wire_take_text(&heading), *folder = wire_take_text(&heading);
    uint64_t fingerprint;
    WIRE_TAKE(&heading, fingerprint);
    if (!turn_to_trace(folder, fingerprint, heading))
        return false;
    for (size_t i = 0; i < COUNT_OF(chores); i++) {
        if (strcmp(chores[i]->name, name) == 0) {
            chores[i]->work(&served.roster, task, result);
            return true;
        }
    }
    return false;
}

const struct job trace_job = {"trace", work_elsewhere};
