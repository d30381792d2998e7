#include "pprof/sample/samples.h"

#include <stdlib.h>

#include "pprof/sample/scan.h"
#include "pprof/trace/tables.h"
#include "pprof/util/progress.h"
#include "pprof/util/units.h"

struct opening {
    struct samples *samples;
    struct messages *messages;
    size_t next_traced; /* among the trace's threads */
    uint64_t losses[LOSS_COUNT];
    const char *problem;
};

static struct sampled_process *new_process(struct samples *samples, const struct profile *profile)
{
    struct sample_store *store = samples->store;
    struct sampled_process *process = pool_allocate(&store->pool, 1, sizeof *process);
    uint32_t *counters = pool_allocate(&store->pool, profile->counters.count, sizeof *counters);
    for (size_t i = 0; i < profile->counters.count; i++)
        counters[i] = profile->counters.items[i];
    process->counters = counters;
    process->counter_count = process->measured_counters = profile->counters.count;
    process->next = store->processes;
    store->processes = process;

    const struct process_index *traced =
        samples->trace ? trace_index_find(samples->trace->index, profile->rank) : NULL;
    if (traced) {
        process->clock = traced->clock;
        process->measured_counters = traced->measured_counters;
        return process;
    }
    struct map clocks = {0};
    struct process_facts facts = process_facts_of(samples->run, profile, &clocks);
    process->clock =
        (struct clock_map){.origin = facts.first_tick, .ns_per_tick = 1e9 / facts.ticks_per_second};
    map_clear(&clocks);
    return process;
}

static bool precedes(uint32_t rank, uint32_t number, uint32_t other_rank, uint32_t other_number)
{
    return rank != other_rank ? rank < other_rank : number < other_number;
}

static void link_to_trace(struct opening *opening, size_t index)
{
    const struct trace *trace = opening->samples->trace;
    struct sample_thread *thread = &opening->samples->threads.items[index];
    for (; trace && opening->next_traced < trace->threads.count; opening->next_traced++) {
        const struct trace_thread *traced = &trace->threads.items[opening->next_traced];
        if (precedes(traced->rank, traced->number, thread->rank, thread->number))
            continue;
        if (traced->rank == thread->rank && traced->number == thread->number) {
            thread->traced = opening->next_traced;
            opening->samples->store->sources.items[index].node_count = traced->node_count;
        }
        return;
    }
}

static void add_rank(struct opening *opening, const struct profile *profile)
{
    struct samples *samples = opening->samples;
    size_t first = samples->threads.count;
    struct scan_findings findings = samples_scan(samples, profile, new_process(samples, profile));
    for (size_t i = first; i < samples->threads.count; i++)
        link_to_trace(opening, i);
    for (size_t i = 0; i < LOSS_COUNT; i++)
        opening->losses[i] += findings.losses[i];
    if (!findings.problem)
        return;
    opening->problem = findings.problem;
    messages_add(opening->messages, SEVERITY_DAMAGE,
                 "%s: a part of the samples of rank %u %s, and is left out", samples->run->folder,
                 profile->rank, findings.problem);
}

static void tell_of_losses(const struct opening *opening)
{
    static const char *const explanations[LOSS_COUNT] = {
        [LOST_SAMPLES] = "samples were lost, as they came faster than they could be written; lower "
                         "the rate, or keep runs on a faster disk",
        [LOST_ACCESSES] = "samples of data addresses were lost, as they came faster than they "
                          "could be written",
        [LOST_BLOCKS] = "times the program allocated large blocks faster than they are followed, "
                        "so some addresses have no object",
    };
    for (size_t i = 0; i < LOSS_COUNT; i++)
        if (opening->losses[i])
            messages_add(opening->messages, i == LOST_SAMPLES ? SEVERITY_WARNING : SEVERITY_NOTE,
                         "%s %s", readable_count(opening->losses[i]).text, explanations[i]);
}

static bool explain_lack(const struct opening *opening)
{
    const struct samples *samples = opening->samples;
    const char *folder = samples->run->folder;
    if (opening->problem)
        return FAIL(opening->messages,
                    "no sample in %s can be read, as their stream %s; run the program again with "
                    "`profrun --sample`",
                    folder, opening->problem);
    if (samples->store->streams.chunks.count)
        return FAIL(opening->messages,
                    "%s has no samples of these ranks, as they computed too briefly; raise the "
                    "rate, as in `profrun --sample=5000`",
                    folder);
    return FAIL(opening->messages, "%s has no samples; run the program with `profrun --sample`",
                folder);
}

bool samples_open(struct samples *samples, struct run *run, const struct trace *trace,
                  const struct rank_set *ranks, struct messages *messages)
{
    *samples =
        (struct samples){.run = run, .trace = trace, .store = allocate(1, sizeof *samples->store)};
    struct opening opening = {.samples = samples, .messages = messages};
    samples->store->modules.value_size = sizeof(uint32_t);
    if (run_is_imported(run))
        return explain_lack(&opening);
    const char *hz = run_fact(run, "setting.sample-hz");
    samples->hz = hz ? (unsigned)strtoul(hz, NULL, 10) : 0;
    stream_index_open(&samples->store->streams, run, CHUNK_SAMPLES);
    for (size_t i = 0; i < run->members.count; i++) {
        struct member *member = &run->members.items[i];
        size_t count;
        if ((ranks && ranks->ranges.count && !rank_set_has(ranks, member->rank)) ||
            !stream_index_rank(&samples->store->streams, member->rank, &count))
            continue;
        progress_show(i + 1, run->members.count, "ranks' samples");
        const struct profile *profile = run_read(run, member);
        if (profile)
            add_rank(&opening, profile);
    }
    tell_of_losses(&opening);
    return samples->threads.count || explain_lack(&opening);
}

void samples_close(struct samples *samples)
{
    struct sample_store *store = samples->store;
    if (store) {
        for (struct sampled_process *process = store->processes; process; process = process->next)
            address_space_free(&process->space);
        stream_index_close(&store->streams);
        map_clear(&store->modules);
        free(store->stints.items);
        free(store->sources.items);
        pool_free(&store->pool);
        free(store);
    }
    free(samples->threads.items);
    map_clear(&samples->stacks);
    *samples = (struct samples){0};
}

size_t samples_thread_of(const struct samples *samples, size_t traced)
{
    const struct trace_thread *wanted = &samples->trace->threads.items[traced];
    const struct sample_thread *threads = samples->threads.items;
    size_t first = 0;
    for (size_t end = samples->threads.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (precedes(threads[middle].rank, threads[middle].number, wanted->rank, wanted->number))
            first = middle + 1;
        else
            end = middle;
    }
    return first < samples->threads.count && threads[first].traced == traced ? first : NO_INDEX;
}
