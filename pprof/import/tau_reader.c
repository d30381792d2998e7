/* Turns one rank of TAU's into the payload of a profile chunk. */
#include <stdlib.h>

#include "lib/format/encode.h"
#include "pprof/import/tau_events.h"
#include "pprof/import/tau_metadata.h"
#include "pprof/import/tau_thread.h"

/* For clocks that differ between hosts. */
#define SAME_RUN_SLACK_US UINT64_C(60000000)

/* Of the first thread. */
struct life {
    uint64_t ticks, mpi_ticks;
    uint64_t start_and_end_ticks; /* in MPI_Init and MPI_Finalize */
};

struct tau_reader {
    const struct tau_source *source;
    struct tau_thread thread;
    struct tau_names names;
    struct tau_trees trees;
    struct tau_metadata metadata;
    struct tau_event_sections events;
    LIST(uint32_t) counters; /* the columns that this rank has */
    struct life life;
    bool negative_times;
    struct buffer threads, content, payload;
};

struct tau_reader *tau_reader_new(const struct tau_source *source)
{
    struct tau_reader *reader = allocate(1, sizeof *reader);
    reader->source = source;
    reader->events.names = &reader->names;
    reader->events.threads = &reader->threads;
    return reader;
}

void tau_reader_free(struct tau_reader *reader)
{
    tau_thread_free(&reader->thread);
    tau_names_free(&reader->names);
    tau_trees_free(&reader->trees);
    tau_metadata_free(&reader->metadata);
    tau_events_free(&reader->events);
    free(reader->counters.items);
    buffer_free(&reader->threads);
    buffer_free(&reader->content);
    buffer_free(&reader->payload);
    free(reader);
}

static uint64_t ticks_of(const struct tau_reader *reader, int64_t amount)
{
    return amount > 0 && reader->source->metrics.items[0].is_time ? (uint64_t)amount : 0;
}

static struct life life_of_thread(struct tau_reader *reader)
{
    const struct tau_tree *totals = &reader->trees.totals;
    struct life life = {.ticks = ticks_of(reader, tau_amounts(totals, 0)->inclusive)};
    for (size_t i = 0; i < totals->nodes.count; i++) {
        const struct tau_amount *time = tau_amounts(totals, i);
        reader->negative_times |= time->exclusive < 0 || time->inclusive < 0;
        if (!tau_name(&reader->names, totals->nodes.items[i].name)->is_mpi)
            continue;
        struct span name = tau_name_text(&reader->names, totals->nodes.items[i].name);
        life.mpi_ticks += ticks_of(reader, time->exclusive);
        if (span_is(name, "MPI_Init") || span_is(name, "MPI_Init_thread") ||
            span_is(name, "MPI_Finalize"))
            life.start_and_end_ticks += ticks_of(reader, time->inclusive);
    }
    return life;
}

static void encode_tree(struct tau_reader *reader, const struct tau_tree *tree)
{
    struct buffer *out = &reader->content;
    encode_uint(out, tree->nodes.count);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct tau_node *node = &tree->nodes.items[i];
        const struct tau_amount *amounts = tau_amounts(tree, i);
        const uint64_t fields[] = {i - node->parent,  node->name,
                                   node->calls,       ticks_of(reader, amounts->inclusive),
                                   node->child_calls, ticks_of(reader, amounts->exclusive),
                                   node->assumed};
        encode_uints(out, fields, COUNT_OF(fields));
        for (size_t j = 0; j < reader->counters.count; j++) {
            encode_int(out, amounts[reader->counters.items[j]].exclusive);
            encode_int(out, amounts[reader->counters.items[j]].inclusive);
        }
    }
}

static void add_thread(struct tau_reader *reader, const struct tau_part *part, uint32_t number,
                       struct messages *messages)
{
    const struct tau_table *table = &reader->thread.table;
    tau_trees_build(&reader->trees, table, &reader->names);
    if (reader->trees.paths_too_deep)
        messages_add(messages, SEVERITY_DAMAGE, "%s: left out %zu paths of more than %d timers",
                     part->path, reader->trees.paths_too_deep, TAU_DEPTH_LIMIT);
    struct life life = life_of_thread(reader);
    if (reader->threads.size == 0) {
        reader->life = life;
        tau_metadata_read(&reader->metadata, table->metadata);
    }
    struct pool pool = {0};
    encode_uint(&reader->content, number);
    encode_text(&reader->content, part->place.context
                                      ? pool_printf(&pool, "context %u, thread %u",
                                                    part->place.context, part->place.thread)
                                      : "");
    pool_free(&pool);
    encode_uint(&reader->content, life.mpi_ticks);
    encode_tree(reader, &reader->trees.totals);
    encode_tree(reader, &reader->trees.paths);
    encode_section(&reader->threads, SECTION_STATED_THREAD, &reader->content);
    tau_events_encode(&reader->events, number, table, &reader->trees.totals);
}

static void drop_lacking_counters(struct tau_reader *reader)
{
    size_t kept = 0;
    for (size_t i = 0; i < reader->counters.count; i++)
        if (!reader->thread.lacks[reader->counters.items[i]])
            reader->counters.items[kept++] = reader->counters.items[i];
    reader->counters.count = kept;
}

/* The threads of later contexts are numbered after those of context 0. */
static void add_threads(struct tau_reader *reader, const struct tau_part *parts, size_t count,
                        struct messages *messages)
{
    if (parts[0].place.context == 0 && parts[0].place.thread != 0)
        messages_add(messages, SEVERITY_LOSS, "the main thread that belongs with %s is missing",
                     parts[0].path);
    uint32_t next_number = 0;
    for (size_t first = 0, end; first < count; first = end) {
        struct tau_place place = parts[first].place;
        for (end = first + 1; end < count && parts[end].place.context == place.context &&
                              parts[end].place.thread == place.thread;)
            end++;
        uint32_t number = place.context ? next_number : place.thread;
        next_number = number + 1;
        if (!tau_thread_read(&reader->thread, reader->source, parts + first, end - first, messages))
            continue;
        if (end - first == count)
            drop_lacking_counters(reader);
        add_thread(reader, &parts[first], number, messages);
    }
}

static void choose_counters(struct tau_reader *reader, const struct tau_part *parts, size_t count)
{
    const struct tau_source *source = reader->source;
    reader->counters.count = 0;
    for (uint32_t column = source->metrics.items[0].is_time; column < source->metrics.count;
         column++) {
        bool present = parts[0].kind != TAU_TEXT;
        for (size_t i = 0; i < count && !present; i++)
            present = parts[i].metric == source->metrics.items[column].id;
        if (present)
            LIST_APPEND(reader->counters, column);
    }
}

static uint64_t less(uint64_t ticks, uint64_t part)
{
    return ticks > part ? ticks - part : 0;
}

/* A profile does not say when MPI_Init ended, so the span is all but that and MPI_Finalize. */
static void encode_process(struct tau_reader *reader)
{
    const struct life *life = &reader->life;
    const char *host = buffer_text(&reader->metadata.facts[TAU_HOST]);
    /* TAU_MERGE_METADATA leaves a rank only what differs from the first, as its pid does. */
    if (!*host && reader->metadata.pid)
        host = reader->source->host;
    const uint64_t fields[] = {
        reader->metadata.pid,
        (uint64_t)reader->events.highest_peer + 1,
        STATUS_COMPLETE,
        0,
        reader->metadata.started_us * 1000,
        UINT64_C(1000000) * TAU_TICKS_PER_MICROSECOND,
        life->ticks,
        0,
        life->mpi_ticks ? less(life->ticks, life->start_and_end_ticks) : 0,
        less(life->mpi_ticks, life->start_and_end_ticks),
        0,
    };
    encode_text(&reader->content, *host ? host : "(unknown)");
    encode_uints(&reader->content, fields, COUNT_OF(fields));
    encode_section(&reader->payload, SECTION_PROCESS, &reader->content);
}

static void encode_notes(struct tau_reader *reader)
{
    bool throttled = false;
    for (uint32_t i = 0; i < reader->names.map.count; i++)
        throttled |= tau_name(&reader->names, i)->throttled;
    if (throttled)
        encode_text(&reader->content,
                    "TAU stopped measuring the timers marked [THROTTLED]; their later calls are "
                    "in their callers' exclusive time");
    if (reader->negative_times && reader->source->metrics.items[0].is_time)
        encode_text(&reader->content, "TAU recorded some negative times, which are shown as 0");
    encode_section(&reader->payload, SECTION_NOTES, &reader->content);
}

static void encode_profile(struct tau_reader *reader)
{
    struct buffer *out = &reader->payload;
    buffer_clear(out);
    encode_process(reader);
    encode_section(out, SECTION_ATTRIBUTES, &reader->metadata.attributes);
    tau_names_encode(&reader->names, &reader->content);
    encode_section(out, SECTION_NAMES, &reader->content);
    for (size_t i = 0; i < reader->counters.count; i++) {
        const struct tau_metric *metric = &reader->source->metrics.items[reader->counters.items[i]];
        encode_text(&reader->content, metric->name);
        encode_uint(&reader->content, metric->is_time ? COUNTER_NANOSECONDS : 0);
    }
    encode_section(out, SECTION_COUNTERS, &reader->content);
    buffer_append(out, reader->threads.bytes, reader->threads.size);
    encode_section(out, SECTION_IO, &reader->events.io);
    encode_section(out, SECTION_STATED_BYTES, &reader->events.bytes);
    encode_notes(reader);
    if (out->failed || reader->threads.failed)
        out_of_memory();
}

/* A run with fewer ranks leaves the other files of the run before it in place. */
static bool is_from_another_run(const struct tau_reader *reader)
{
    const struct tau_source *first = reader->source;
    const struct tau_metadata *own = &reader->metadata;
    return (own->ended_us && less(first->started_us, own->ended_us) > SAME_RUN_SLACK_US) ||
           (first->ended_us && less(own->started_us, first->ended_us) > SAME_RUN_SLACK_US);
}

const struct buffer *tau_read(struct tau_reader *reader, size_t member, struct messages *messages)
{
    const struct tau_source *source = reader->source;
    const struct tau_part *parts = &source->parts.items[source->members.items[member]];
    size_t count = source->members.items[member + 1] - source->members.items[member];
    tau_names_reset(&reader->names);
    buffer_clear(&reader->threads);
    reader->events.highest_peer = 0;
    reader->negative_times = false;
    choose_counters(reader, parts, count);
    add_threads(reader, parts, count, messages);
    if (reader->threads.size == 0)
        return NULL;
    if (is_from_another_run(reader))
        messages_add(messages, SEVERITY_WARNING,
                     "%s was not written while the first rank ran, and may be left over from "
                     "another run; --ranks can leave it out",
                     parts[0].path);
    encode_profile(reader);
    return &reader->payload;
}
