#include "pprof/trace/derive.h"

#include <math.h>
#include <stdlib.h>

#include "pprof/trace/reader.h"
#include "pprof/trace/tables.h"

struct derivation {
    struct run *run;
    struct profile *profile;
    const struct process_index *process;
    struct process_sums *sums;
    struct thread_source *sources; /* for each stream */
    size_t *first_frames;          /* that have been read */
};

/* Events are to carry the profile's own rows. */
static const uint32_t *rows_up_to(size_t count, struct pool *pool)
{
    uint32_t *rows = pool_allocate(pool, count, sizeof *rows);
    for (uint32_t i = 0; i < count; i++)
        rows[i] = i;
    return rows;
}

static void prepare_sources(struct derivation *derivation, struct trace_index *index)
{
    struct profile *profile = derivation->profile;
    const struct process_index *process = derivation->process;
    struct pool *pool = &profile->pool;
    struct thread_source source = {
        .communicators = rows_up_to(profile->communicators.count, pool),
        .communicator_count = profile->communicators.count,
        .counters = rows_up_to(profile->counters.count, pool),
        .counter_count = profile->counters.count,
        .index = index,
        .process = process,
    };
    derivation->sources = pool_allocate(pool, process->stream_count, sizeof source);
    derivation->first_frames = pool_allocate(pool, process->stream_count, sizeof(size_t));
    for (size_t i = 0; i < process->stream_count; i++) {
        source.stream = &process->streams[i];
        struct node_table table =
            node_table_of(profile, source.stream->number, &derivation->run->catalog, pool);
        node_table_extend(&table, source.stream, &derivation->run->catalog, pool);
        source.nodes = table.nodes;
        source.node_count = table.node_count;
        derivation->sources[i] = source;
    }
}

/* The frame before may share its first moment, and would have to be read for that. Only counters
 * need it, for the reading that they start from. */
static trace_time start_of_frame(const struct thread_source *source, size_t frame)
{
    if (frame == 0)
        return 0;
    trace_time first =
        clock_time(&source->process->clock, source->stream->frames[frame].first_tick);
    return source->counter_count ? first : first + 1;
}

static void leave_all(struct process_sums *sums, uint32_t thread)
{
    const struct thread_sums *own = &sums->threads.items[thread];
    while (own->position != NO_INDEX)
        process_sums_add(sums, thread,
                         &(struct event){.time = sums->window.to,
                                         .node = own->position,
                                         .kind = EVENT_LEAVE,
                                         .flags = EVENT_AT_EDGE},
                         1);
}

static void read_thread(struct derivation *derivation, uint32_t thread)
{
    const struct thread_source *source = &derivation->sources[thread];
    struct process_sums *sums = derivation->sums;
    size_t frame = stream_frame_before(
        source->stream, clock_first_tick(&source->process->clock, sums->window.from));
    frame -= frame > 0 && source->counter_count > 0; /* for the last readings before the window */
    derivation->first_frames[thread] = frame;
    struct trace_reader *reader =
        source_reader_open(source, start_of_frame(source, frame), LAST_MOMENT);
    reader_expect_end(reader, sums->window.to);
    const struct event *events;
    for (size_t count; (count = trace_reader_next(reader, &events));) {
        process_sums_add(sums, thread, events, count);
        /* Until then, an MPI call may yet name its file, and counters await a reading. */
        if (sums->threads.items[thread].has_late_exit)
            break;
    }
    trace_reader_close(reader);
    leave_all(sums, thread);
}

static uint64_t oldest_orphan(const struct request_table *orphans)
{
    uint64_t oldest = UINT64_MAX;
    for (size_t i = 0; i < orphans->capacity; i++)
        if (orphans->slots[i].request && orphans->slots[i].request < oldest)
            oldest = orphans->slots[i].request;
    return oldest;
}

/* Reads back for the calls that posted the window's first receives. Requests are numbered in order,
 * so it can stop at an older one. */
static void find_earlier_posts(struct derivation *derivation, uint32_t thread)
{
    const struct thread_source *source = &derivation->sources[thread];
    struct process_sums *sums = derivation->sums;
    uint64_t oldest_post = UINT64_MAX;
    for (size_t end = derivation->first_frames[thread], step = 1;
         end > 0 && sums->orphans.count && oldest_post > oldest_orphan(&sums->orphans); step *= 2) {
        size_t first = end > step ? end - step : 0;
        struct trace_reader *reader =
            source_reader_open(source, start_of_frame(source, first), start_of_frame(source, end));
        const struct event *events;
        for (size_t count; (count = trace_reader_next(reader, &events));)
            for (const struct event *event = events; event < events + count; event++)
                if (event->kind == EVENT_POST && !process_sums_adopt(sums, thread, event) &&
                    event->request < oldest_post)
                    oldest_post = event->request;
        trace_reader_close(reader);
        end = first;
    }
}

static uint64_t ticks_of(const struct derivation *derivation, trace_time time)
{
    return time > 0 ? (uint64_t)fmin((double)time * derivation->sums->ticks_per_ns + 0.5, 9e18) : 0;
}

static const struct mpi_call *mpi_call_of(struct derivation *derivation, const struct node *node,
                                          const struct node_sums *sums)
{
    struct pool *pool = &derivation->profile->pool;
    struct mpi_call *call = pool_allocate(pool, 1, sizeof *call);
    if (node->mpi) {
        call->frames = node->mpi->frames;
        call->frame_count = node->mpi->frame_count;
    } else {
        struct site nowhere = {.module = NO_INDEX, .callee = node->name};
        call->frames = pool_allocate(pool, call->frame_count = 1, sizeof *call->frames);
        *call->frames = map_index(&derivation->run->catalog.sites, &nowhere, sizeof nowhere);
    }
    call->bytes_sent = sums->sent;
    call->bytes_received = sums->received;
    call->shortest = ticks_of(derivation, sums->shortest);
    call->longest = ticks_of(derivation, sums->longest);
    if (!sums->histogram)
        return call;
    struct bucket_count used[DURATION_BUCKETS];
    for (unsigned i = 0; i < DURATION_BUCKETS; i++)
        if (sums->histogram[i])
            used[call->bucket_count++] = (struct bucket_count){i, sums->histogram[i]};
    call->histogram = memcpy(pool_allocate(pool, call->bucket_count, sizeof *used), used,
                             call->bucket_count * sizeof *used);
    return call;
}

/* A node that a filter kept out of the trace gets the time of its children, and so keeps its place
 * in their paths. */
static void set_nodes(struct derivation *derivation, struct thread *thread, size_t stream)
{
    const struct thread_source *source = &derivation->sources[stream];
    const struct node_sums *sums = derivation->sums->threads.items[stream].by_node.items;
    struct node *nodes =
        pool_allocate(&derivation->profile->pool, source->node_count, sizeof *nodes);
    for (size_t i = source->node_count; i-- > 0;) {
        struct node own = i < thread->node_count ? thread->nodes[i]
                                                 : (struct node){.parent = source->nodes[i].parent,
                                                                 .name = source->nodes[i].name};
        uint64_t ticks = ticks_of(derivation, sums[i].inclusive);
        nodes[i] = (struct node){
            .parent = own.parent,
            .name = own.name,
            .calls = sums[i].calls,
            .ticks = ticks > nodes[i].ticks ? ticks : nodes[i].ticks,
            .mpi =
                own.mpi || source->nodes[i].is_mpi ? mpi_call_of(derivation, &own, &sums[i]) : NULL,
            .placed = own.placed,
        };
        if (i > 0)
            nodes[own.parent].ticks += nodes[i].ticks;
    }
    nodes[0].calls = derivation->sums->threads.items[stream].is_in_window;
    thread->nodes = nodes;
    thread->node_count = source->node_count;
}

static void set_counts_and_events(struct derivation *derivation, struct thread *thread,
                                  const struct thread_sums *sums)
{
    struct pool *pool = &derivation->profile->pool;
    size_t width = derivation->profile->counters.count;
    if (thread->exclusive_counts || sums->counters.count) {
        thread->exclusive_counts = pool_allocate(pool, thread->node_count * width, sizeof(int64_t));
        thread->inclusive_counts = pool_allocate(pool, thread->node_count * width, sizeof(int64_t));
        for (size_t i = 0; i < thread->node_count * width; i++)
            thread->inclusive_counts[i] = thread->exclusive_counts[i] =
                counter_sum_at(sums, i % width, i / width);
    }
    thread->event_count = sums->values.count;
    thread->events = pool_allocate(pool, thread->event_count, sizeof *thread->events);
    for (size_t i = 0; i < thread->event_count; i++) {
        thread->events[i] = *(const struct user_event *)map_value(&sums->values, i);
        thread->events[i].name = pool_printf(pool, "%s", thread->events[i].name);
    }
}

/* A call before the window may have posted a receive that ends in it. */
static void show_nodes_with_bytes(struct thread *thread)
{
    for (size_t i = thread->node_count; i-- > 0;) {
        struct node *node = &thread->nodes[i];
        node->visible |= node->mpi && (node->mpi->bytes_received || node->mpi->bytes_sent);
        thread->nodes[node->parent].visible |= node->visible;
    }
}

static struct thread derive_thread(struct derivation *derivation, size_t stream)
{
    uint32_t number = derivation->process->streams[stream].number;
    const struct thread *own = profile_thread(derivation->profile, number);
    struct thread thread =
        own ? *own : (struct thread){.number = number, .name = "", .open_node = NO_INDEX};
    set_nodes(derivation, &thread, stream);
    set_counts_and_events(derivation, &thread, &derivation->sums->threads.items[stream]);
    thread.mpi_ticks = 0;
    thread.paths = NULL;
    tree_derive(&thread, derivation->profile->counters.count, &derivation->run->catalog,
                &derivation->run->decoder.scratch);
    show_nodes_with_bytes(&thread);
    return thread;
}

/* Only those that did something in the window, but always thread 0. */
static void set_threads(struct derivation *derivation)
{
    struct profile *profile = derivation->profile;
    struct thread *threads =
        pool_allocate(&profile->pool, derivation->process->stream_count + 1, sizeof *threads);
    struct node *root = pool_allocate(&profile->pool, 1, sizeof *root);
    *root = (struct node){.name = profile->threads.items[0].nodes[0].name, .outermost = true};
    threads[0] = (struct thread){.name = profile->threads.items[0].name,
                                 .nodes = root,
                                 .node_count = 1,
                                 .open_node = NO_INDEX};
    size_t count = 1;
    for (size_t i = 0; i < derivation->process->stream_count; i++) {
        struct thread thread = derive_thread(derivation, i);
        if (thread.number == 0)
            threads[0] = thread;
        else if (thread.nodes[0].visible)
            threads[count++] = thread;
    }
    memcpy(LIST_RESERVE(profile->threads, count), threads, count * sizeof *threads);
    profile->threads.count = count;
}

static void set_traffic(struct derivation *derivation)
{
    struct profile *profile = derivation->profile;
    const struct process_sums *sums = derivation->sums;
    for (size_t i = 0; i < profile->io.count; i++)
        if (!catalog_name(&derivation->run->catalog, profile->io.items[i].routine)->is_mpi) {
            messages_add(derivation->run->index.messages, SEVERITY_NOTE,
                         "a trace has the files and bytes of MPI-IO alone, so `pprof io` lacks "
                         "other I/O in a window");
            break;
        }
    profile->flows.count = profile->io.count = profile->stated_bytes.count = 0;
    for (size_t i = 0; i < sums->flows.count; i++) {
        const struct flow_key *key = map_key(&sums->flows, i);
        LIST_APPEND(profile->flows,
                    (struct flow){key->destination, key->tag, key->communicator,
                                  *(const struct traffic *)map_value(&sums->flows, i)});
    }
    for (size_t i = 0; i < sums->io.count; i++) {
        const struct io_sums *io = map_value(&sums->io, i);
        struct io_record record = io->record;
        record.routine = derivation->sources[io->thread].nodes[io->node].name;
        record.file = pool_printf(&profile->pool, "%s", record.file);
        record.ticks = ticks_of(derivation, (trace_time)record.ticks);
        LIST_APPEND(profile->io, record);
    }
}

static trace_time overlap(struct period_of_trace a, struct period_of_trace b)
{
    trace_time from = a.from > b.from ? a.from : b.from, to = a.to < b.to ? a.to : b.to;
    return to > from ? to - from : 0;
}

static void set_process(struct derivation *derivation)
{
    const struct process_index *indexed = derivation->process;
    const struct clock_map *clock = &indexed->clock;
    const struct process_sums *sums = derivation->sums;
    struct process *process = &derivation->profile->process;
    struct period_of_trace life = {clock_time(clock, indexed->first_tick),
                                   clock_time(clock, indexed->last_tick)};
    trace_time paused = 0;
    if (indexed->streams[0].number == 0)
        paused = overlap(sums->window,
                         (struct period_of_trace){
                             life.from, clock_time(clock, indexed->streams[0].end_tick)}) -
                 sums->threads.items[0].by_node.items[0].inclusive;
    const struct thread_sums *mpi_thread = &sums->threads.items[0];
    for (size_t i = 0; i < indexed->stream_count; i++)
        if (indexed->streams[i].number == indexed->mpi_thread)
            mpi_thread = &sums->threads.items[i];
    process->ticks_per_second = 1e9 * sums->ticks_per_ns;
    process->wall_ticks = ticks_of(derivation, overlap(sums->window, life));
    process->paused_ticks = ticks_of(derivation, paused);
    process->span_ticks = process->span_ticks ? ticks_of(derivation, mpi_thread->span_traced) : 0;
    process->span_mpi_ticks = ticks_of(derivation, mpi_thread->span_mpi);
}

static void add_up(struct derivation *derivation, struct period_of_trace period)
{
    const struct process_index *process = derivation->process;
    struct process_sums *sums = derivation->sums;
    process_sums_init(sums);
    sums->window = period;
    sums->has_baselines = process->measured_counters > 0;
    sums->ticks_per_ns = 1 / process->clock.ns_per_tick;
    process_index_span(process, &sums->span.from, &sums->span.to);
    for (uint32_t i = 0; i < process->stream_count; i++) {
        process_sums_add_thread(sums);
        sums->threads.items[i].nodes = derivation->sources[i].nodes;
        LIST_RESERVE(sums->threads.items[i].by_node, derivation->sources[i].node_count);
        sums->threads.items[i].by_node.count = derivation->sources[i].node_count;
        read_thread(derivation, i);
    }
    for (uint32_t i = 0; i < process->stream_count; i++)
        find_earlier_posts(derivation, i);
    process_sums_finish(sums);
}

/* They do not, if the profile has been damaged meanwhile and an earlier one was read. */
static bool sums_fit(const struct derivation *derivation)
{
    const struct process_sums *sums = derivation->sums;
    for (size_t i = 0; i < sums->threads.count; i++)
        if (sums->threads.items[i].by_node.count != derivation->sources[i].node_count)
            return false;
    return sums->threads.count > 0;
}

void derive_profile(struct run *run, struct trace_index *index, const struct process_index *process,
                    struct period_of_trace period, struct process_sums *sums)
{
    struct derivation derivation = {
        .run = run, .profile = &run->profile, .process = process, .sums = sums};
    prepare_sources(&derivation, index);
    if (!sums_fit(&derivation)) {
        process_sums_free(sums);
        add_up(&derivation, period);
    }
    set_threads(&derivation);
    set_traffic(&derivation);
    set_process(&derivation);
}
