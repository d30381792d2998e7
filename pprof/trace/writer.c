/* A written run's definitions and files. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/base/version.h"
#include "lib/format/encode.h"
#include "pprof/model/status.h"
#include "pprof/trace/tables.h"
#include "pprof/trace/writer_state.h"
#include "pprof/util/folder.h"

#define STREAMS_FILE "trace" CONTAINER_SUFFIX

static void note_error(struct trace_writer *writer)
{
    writer->error = writer->error ? writer->error : errno;
}

static void turn_to_file(struct trace_writer *writer, const char *name)
{
    if (writer->file >= 0 && close(writer->file) != 0)
        note_error(writer);
    writer->file = name ? open(folder_join(writer->folder, name, &writer->pool),
                               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                        : -1;
    if (name && writer->file < 0)
        note_error(writer);
}

void writer_put_chunk(struct trace_writer *writer, struct chunk_header header,
                      const struct buffer *payload)
{
    buffer_clear(&writer->chunk);
    chunk_append(&writer->chunk, header, payload);
    if (writer->chunk.failed)
        out_of_memory();
    if (!writer->error && !write_all(writer->file, writer->chunk.bytes, writer->chunk.size))
        note_error(writer);
}

struct trace_writer *trace_writer_open(const char *folder, uint32_t ranks)
{
    struct trace_writer *writer = allocate(1, sizeof *writer);
    *writer = (struct trace_writer){.size = ranks,
                                    .file = -1,
                                    .facts.value_size = sizeof(const char *),
                                    .communicators.value_size = sizeof(struct communicator),
                                    .ranks.value_size = sizeof(struct rank_writer *)};
    writer->folder = pool_printf(&writer->pool, "%s", folder);
    catalog_init(&writer->catalog);
    trace_writer_name(writer, ROOT_NAME, GROUP_DEFAULT);
    trace_writer_describe(writer, "ranks", pool_printf(&writer->pool, "%u", ranks));
    trace_writer_describe(writer, "profmpi_version", PROFMPI_VERSION);
    turn_to_file(writer, STREAMS_FILE);
    return writer;
}

void trace_writer_describe(struct trace_writer *writer, const char *key, const char *value)
{
    *(const char **)map_get(&writer->facts, key, strlen(key)) =
        pool_printf(&writer->pool, "%s", value);
}

uint32_t trace_writer_name(struct trace_writer *writer, const char *text, const char *groups)
{
    return catalog_add_name(&writer->catalog, text_cursor(text), text_cursor(groups));
}

uint32_t trace_writer_communicator(struct trace_writer *writer,
                                   const struct communicator *communicator)
{
    uint32_t number =
        map_index(&writer->communicators, &communicator->identity, sizeof communicator->identity);
    struct communicator *kept = map_value(&writer->communicators, number);
    *kept = *communicator;
    kept->name = pool_printf(&writer->pool, "%s", kept->name ? kept->name : "");
    kept->creator = pool_printf(&writer->pool, "%s", kept->creator ? kept->creator : "");
    return number;
}

uint32_t trace_writer_counter(struct trace_writer *writer, const char *name, unsigned flags)
{
    return catalog_add_counter(&writer->catalog, name, flags);
}

void trace_writer_clocks(struct trace_writer *writer, enum clock_owner owner)
{
    writer->clock_owner = owner;
}

static struct rank_writer *rank_numbered(struct trace_writer *writer, uint32_t number)
{
    struct rank_writer **rank = map_get(&writer->ranks, &number, sizeof number);
    if (!*rank) {
        *rank = pool_allocate(&writer->pool, 1, sizeof **rank);
        **rank = (struct rank_writer){.rank = number, .host = "", .useful = -1};
        process_sums_init(&(*rank)->sums);
        (*rank)->sums.finds_span = true;
    }
    return *rank;
}

uint32_t rank_writer_communicator(const struct trace_writer *writer, struct rank_writer *rank,
                                  uint32_t communicator)
{
    if (communicator >= writer->communicators.count)
        return 0;
    uint32_t *row = &LIST_RESERVE(rank->communicator_rows, (size_t)communicator + 1)[communicator];
    if (*row == 0) {
        LIST_APPEND(rank->communicators, communicator);
        *row = (uint32_t)rank->communicators.count;
    }
    return *row;
}

static void add_node(struct thread_writer *thread, struct trace_node node)
{
    struct thread_sums *sums = &thread->rank->sums.threads.items[thread->place];
    LIST_APPEND(thread->nodes, node);
    LIST_RESERVE(sums->by_node, thread->nodes.count);
    sums->nodes = thread->mover.source.nodes = thread->nodes.items;
}

struct thread_writer *trace_writer_thread(struct trace_writer *writer, uint32_t rank,
                                          const char *host, uint32_t number, const char *name)
{
    struct rank_writer *owner = rank_numbered(writer, rank);
    for (size_t i = 0; i < owner->threads.count; i++)
        if (owner->threads.items[i]->number == number)
            return owner->threads.items[i];
    if (host && !*owner->host)
        owner->host = pool_printf(&writer->pool, "%s", host);
    struct thread_writer *thread = pool_allocate(&writer->pool, 1, sizeof *thread);
    *thread = (struct thread_writer){.writer = writer,
                                     .rank = owner,
                                     .number = number,
                                     .place = process_sums_add_thread(&owner->sums),
                                     .name = pool_printf(&writer->pool, "%s", name ? name : ""),
                                     .mover.position = NO_INDEX,
                                     .first_time = -1};
    if (number == 0 && owner->sums.span.from == 0)
        owner->sums.mpi_thread = thread->place;
    LIST_APPEND(owner->threads, thread);
    add_node(thread, (struct trace_node){.site = NO_INDEX});
    return thread;
}

static uint32_t node_at_site(struct thread_writer *thread, uint32_t parent, uint32_t name,
                             uint32_t site)
{
    const uint32_t key[] = {parent, name, site};
    uint32_t node = map_index(&thread->children, key, sizeof key) + 1;
    if (node == thread->nodes.count)
        add_node(thread, trace_node_below(thread->nodes.items, parent, name, site,
                                          &thread->writer->catalog));
    return node;
}

uint32_t thread_writer_node(struct thread_writer *thread, uint32_t parent, uint32_t name)
{
    return node_at_site(thread, parent, name, NO_INDEX);
}

uint32_t thread_writer_node_at(struct thread_writer *thread, uint32_t parent, uint32_t name,
                               const struct module_identity *module, uint64_t address)
{
    struct catalog *catalog = &thread->writer->catalog;
    struct site site = {address, module ? catalog_add_module(catalog, module) : NO_INDEX, name};
    return node_at_site(thread, parent, name, map_index(&catalog->sites, &site, sizeof site));
}

void trace_writer_span(struct trace_writer *writer, uint32_t rank, trace_time start, trace_time end)
{
    struct process_sums *sums = &rank_numbered(writer, rank)->sums;
    start = start > 0 ? start : 0;
    sums->span = (struct period_of_trace){start, end > start ? end : start};
    sums->finds_span = false;
}

void trace_writer_useful(struct trace_writer *writer, uint32_t rank, trace_time useful)
{
    rank_numbered(writer, rank)->useful = useful;
}

void trace_writer_inherit(struct trace_writer *writer, uint32_t rank, const struct process *process,
                          unsigned traits)
{
    struct rank_writer *heir = rank_numbered(writer, rank);
    /* The copy has no process that could be asked whether it still runs. */
    bool has_died = process->status == STATUS_RUNNING && !process_is_running(process);
    heir->status = has_died ? STATUS_KILLED : process->status;
    heir->code = process->code;
    heir->traits = traits;
}

static struct rank_writer *rank_at(const struct trace_writer *writer, size_t index)
{
    return *(struct rank_writer **)map_value(&writer->ranks, index);
}

static void put_facts(struct trace_writer *writer)
{
    struct buffer rows = {0};
    for (size_t i = 0; i < writer->facts.count; i++)
        encode_pair(&rows, map_key(&writer->facts, i),
                    *(const char **)map_value(&writer->facts, i));
    writer_put_chunk(
        writer, (struct chunk_header){.kind = CHUNK_RUN, .rank = CHUNK_ALL, .thread = CHUNK_ALL},
        &rows);
    buffer_free(&rows);
}

static void free_rank(struct rank_writer *rank)
{
    for (size_t i = 0; i < rank->threads.count; i++) {
        struct thread_writer *thread = rank->threads.items[i];
        free(thread->nodes.items);
        map_clear(&thread->children);
        map_clear(&thread->texts);
        record_decoder_free(&thread->mover);
    }
    free(rank->threads.items);
    free(rank->communicator_rows.items);
    free(rank->communicators.items);
    process_sums_free(&rank->sums);
}

static void store_index(const char *folder)
{
    struct messages ignored = {0};
    struct run run;
    if (run_open(&run, folder, &ignored)) {
        struct trace trace;
        trace_open(&trace, &run, &ignored);
        trace_close(&trace);
    }
    run_close(&run);
    messages_clear(&ignored);
}

bool trace_writer_close(struct trace_writer *writer)
{
    for (size_t i = 0; i < writer->ranks.count; i++) {
        struct rank_writer *rank = rank_at(writer, i);
        trace_writer_thread(writer, rank->rank, NULL, 0, NULL);
        for (size_t thread = 0; thread < rank->threads.count; thread++)
            thread_writer_end(rank->threads.items[thread]);
    }
    turn_to_file(writer, PROFILE_FILE);
    for (size_t i = 0; i < writer->ranks.count; i++) {
        writer_put_profile(writer, rank_at(writer, i));
        free_rank(rank_at(writer, i));
    }
    turn_to_file(writer, RUN_FILE);
    put_facts(writer);
    turn_to_file(writer, NULL);
    int error = writer->error;
    if (!error)
        store_index(writer->folder);
    catalog_free(&writer->catalog);
    map_clear(&writer->facts);
    map_clear(&writer->communicators);
    map_clear(&writer->ranks);
    buffer_free(&writer->chunk);
    pool_free(&writer->pool);
    free(writer);
    errno = error;
    return !error;
}
