#include "pprof/trace/trace.h"

#include <stdlib.h>

#include "pprof/parallel/ordered_map.h"
#include "pprof/trace/caveats.h"
#include "pprof/trace/scan.h"
#include "pprof/util/progress.h"

struct opening {
    struct trace *trace;
    LIST(struct process_to_scan) processes;
    LIST(struct process_facts) facts; /* of every rank with a profile, traced or not */
    struct map clocks, communicators;
    bool is_running;
};

static void number_communicators(struct opening *opening, const struct profile *profile,
                                 struct thread_source *numbers)
{
    struct trace *trace = opening->trace;
    uint32_t *rows = pool_allocate(&trace->pool, profile->communicators.count, sizeof *rows);
    for (size_t i = 0; i < profile->communicators.count; i++) {
        struct communicator own = profile->communicators.items[i];
        rows[i] = map_index(&opening->communicators, &own.identity, sizeof own.identity);
        if (rows[i] == trace->communicators.count) {
            own.name = "";
            own.creator = pool_printf(&trace->pool, "%s", own.creator);
            LIST_APPEND(trace->communicators, own);
        }
        const char **name = &trace->communicators.items[rows[i]].name;
        if (!**name && *profile->communicators.items[i].name)
            *name = pool_printf(&trace->pool, "%s", profile->communicators.items[i].name);
    }
    numbers->communicators = rows;
    numbers->communicator_count = profile->communicators.count;
}

static void add_profile(struct opening *opening, const struct profile *profile)
{
    struct trace *trace = opening->trace;
    struct process_to_scan process = {.facts =
                                          process_facts_of(trace->run, profile, &opening->clocks)};
    LIST_APPEND(opening->facts, process.facts);
    opening->is_running |= process.facts.is_running;
    number_communicators(opening, profile, &process.numbers);
    process.streams =
        stream_index_rank(&trace->index->streams, profile->rank, &process.stream_count);
    if (process.stream_count == 0)
        return;
    uint32_t *counters = pool_allocate(&trace->pool, profile->counters.count, sizeof *counters);
    for (size_t i = 0; i < profile->counters.count; i++)
        counters[i] = profile->counters.items[i];
    process.numbers.counters = counters;
    process.numbers.counter_count = profile->counters.count;
    process.tables = pool_allocate(&trace->pool, process.stream_count, sizeof *process.tables);
    for (size_t i = 0; i < process.stream_count; i++)
        process.tables[i] =
            node_table_of(profile, process.streams[i].number, &trace->run->catalog, &trace->pool);
    LIST_APPEND(opening->processes, process);
}

static bool scan_one(void *context, struct cursor task, struct buffer *result)
{
    const struct opening *opening = context;
    scan_process(&opening->processes.items[decode_uint(&task)], result);
    return true;
}

static void describe_scan(void *state, size_t block, struct buffer *task)
{
    (void)state;
    encode_uint(task, block);
}

static bool merge_scan(void *state, size_t block, struct cursor result)
{
    const struct opening *opening = state;
    struct trace_index *index = opening->trace->index;
    size_t size = cursor_left(&result);
    result.at = (const unsigned char *)pool_copy(&index->pool, result.at, size);
    result.end = result.at + size;
    trace_index_add(index, opening->processes.items[block].facts.rank, result);
    return true;
}

static bool merge_scan_aloud(void *state, size_t block, struct cursor result)
{
    progress_show(block + 1, ((const struct opening *)state)->processes.count, "ranks indexed");
    return merge_scan(state, block, result);
}

static void build_index(struct opening *opening, bool in_parallel)
{
    static const struct job job = {"trace index", scan_one};
    if (opening->processes.count == 0)
        return;
    if (in_parallel)
        ordered_map(&(struct plan){.job = &job,
                                   .context = opening,
                                   .stays_here = true,
                                   .block_count = opening->processes.count,
                                   .state = opening,
                                   .describe = describe_scan,
                                   .merge = merge_scan_aloud});
    for (size_t i = 0; !in_parallel && i < opening->processes.count; i++) {
        struct buffer findings = {0};
        scan_process(&opening->processes.items[i], &findings);
        merge_scan(opening, i, buffer_cursor(&findings));
        buffer_free(&findings);
    }
    clocks_align(opening->trace->index, opening->facts.items, opening->facts.count);
}

static void set_times(struct trace *trace, struct trace_process *process)
{
    const struct process_index *indexed = trace->sources.items[process->first_thread].process;
    const struct clock_map *clock = &indexed->clock;
    process->knots = clock->knots;
    process->knot_count = clock->knot_count;
    process_index_span(indexed, &process->span_start, &process->span_end);
    for (size_t i = 0; i < process->thread_count; i++) {
        struct trace_thread *thread = &trace->threads.items[process->first_thread + i];
        thread->start = clock_time(clock, indexed->streams[i].frames[0].first_tick);
        thread->end = clock_time(clock, indexed->streams[i].end_tick);
        trace->end = thread->end > trace->end ? thread->end : trace->end;
    }
}

static void list_process(struct trace *trace, const struct process_to_scan *scanned,
                         const struct process_index *indexed)
{
    struct trace_process process = {
        .rank = indexed->rank,
        .host = run_host_of(trace->run, indexed->rank),
        .clock = indexed->clock_number,
        .first_thread = trace->threads.count,
        .thread_count = indexed->stream_count,
        .is_whole = (indexed->traits & ~TRAIT_UNCERTAIN) == TRAIT_COMPLETE,
    };
    for (size_t i = 0; i < indexed->stream_count; i++) {
        const struct stream_frames *stream = &indexed->streams[i];
        struct node_table table = scanned->tables[stream->blocks - scanned->streams];
        node_table_extend(&table, stream, &trace->run->catalog, &trace->pool);
        struct thread_source source = scanned->numbers;
        source.nodes = table.nodes;
        source.node_count = table.node_count;
        source.index = trace->index;
        source.process = indexed;
        source.stream = stream;
        LIST_APPEND(trace->sources, source);
        LIST_APPEND(trace->threads,
                    (struct trace_thread){.rank = indexed->rank,
                                          .number = stream->number,
                                          .name = table.name,
                                          .nodes = table.nodes,
                                          .node_count = table.node_count,
                                          .event_count = stream_event_count(stream)});
    }
    set_times(trace, &process);
    LIST_APPEND(trace->processes, process);
}

static void drop_corrections(struct trace_index *index)
{
    for (size_t i = 0; i < index->processes.count; i++)
        index->processes.items[i].clock.knot_count = 0;
}

static void read_run(struct opening *opening, bool corrects)
{
    struct trace *trace = opening->trace;
    struct run *run = trace->run;
    for (size_t i = 0; i < run->members.count; i++) {
        const struct profile *profile = run_read(run, &run->members.items[i]);
        if (profile)
            add_profile(opening, profile);
    }
    bool is_ready = trace->borrows_index || trace_index_load(trace->index, run);
    if (!is_ready)
        build_index(opening, corrects);
    if (!corrects)
        drop_corrections(trace->index);
    for (size_t i = 0; i < opening->processes.count; i++) {
        const struct process_to_scan *scanned = &opening->processes.items[i];
        const struct process_index *indexed = trace_index_find(trace->index, scanned->facts.rank);
        if (indexed)
            list_process(trace, scanned, indexed);
    }
    if (is_ready || !corrects || trace->processes.count == 0)
        return;
    trace_restore_causality(trace);
    if (!opening->is_running && run->unsaved_file < 0)
        trace_index_store(trace->index, run);
}

static bool open_trace(struct trace *trace, struct run *run, struct trace_index *index,
                       struct messages *messages, bool corrects)
{
    *trace = (struct trace){.run = run, .messages = messages, .borrows_index = index != NULL};
    if (run_is_imported(run))
        return explain_lack_of_trace(run, NULL, messages);
    trace->index = index ? index : trace_index_new(run);
    struct opening opening = {.trace = trace};
    if (trace->index->streams.chunks.count)
        read_run(&opening, corrects);
    free(opening.processes.items);
    free(opening.facts.items);
    map_clear(&opening.clocks);
    map_clear(&opening.communicators);
    if (trace->processes.count == 0)
        return explain_lack_of_trace(run, trace->index, messages);
    warn_about_trace(trace->index, run, messages);
    return true;
}

bool trace_open(struct trace *trace, struct run *run, struct messages *messages)
{
    return open_trace(trace, run, NULL, messages, true);
}

bool trace_open_indexed(struct trace *trace, struct run *run, struct trace_index *index,
                        struct messages *messages)
{
    return open_trace(trace, run, index, messages, true);
}

bool trace_open_uncorrected(struct trace *trace, struct run *run, struct messages *messages)
{
    return open_trace(trace, run, NULL, messages, false);
}

void trace_close(struct trace *trace)
{
    if (trace->index)
        trace_index_review(trace->index, trace->run, trace->messages);
    if (!trace->borrows_index)
        trace_index_free(trace->index);
    free(trace->processes.items);
    free(trace->threads.items);
    free(trace->communicators.items);
    free(trace->sources.items);
    pool_free(&trace->pool);
    *trace = (struct trace){0};
}

void trace_correct(struct trace *trace, size_t process, const struct time_knot *knots, size_t count)
{
    struct trace_process *corrected = &trace->processes.items[process];
    struct process_index *all = trace->index->processes.items;
    struct clock_map *clock =
        &all[trace->sources.items[corrected->first_thread].process - all].clock;
    struct time_knot *copy = allocate(count, sizeof *copy);
    for (size_t i = 0; i < count; i++)
        copy[i] = knots[i];
    time_knots_repair(copy, count);
    free(clock->knots);
    clock->knots = copy;
    clock->knot_count = count;
    set_times(trace, corrected);
}

uint64_t trace_events_before(const struct trace *trace, trace_time time)
{
    uint64_t count = 0;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct stream_frames *stream = trace->sources.items[i].stream;
        const struct clock_map *clock = &trace->sources.items[i].process->clock;
        const struct trace_frame *frame = stream->frames;
        for (size_t left = stream->frame_count; left > 1; left -= left / 2)
            if (clock_time(clock, frame[left / 2].first_tick) < time)
                frame += left / 2;
        trace_time first = clock_time(clock, frame->first_tick);
        trace_time last = clock_time(clock, frame->last_tick);
        count += frame->events_before;
        if (time > last)
            count += frame->events;
        else if (time > first)
            count += (uint64_t)((double)(frame->events & UINT32_MAX) * (double)(time - first) /
                                (double)(last - first));
    }
    return count;
}
