/* The profile of a written rank, from the sums of its events. */
#include <inttypes.h>
#include <stdlib.h>

#include "pprof/trace/tables.h"
#include "pprof/trace/writer_state.h"
#include "pprof/util/wire.h"

#define NS_PER_SECOND 1000000000

struct encoder {
    struct trace_writer *writer;
    struct rank_writer *rank;
    struct map names, modules; /* the catalog's numbers, in the order of their rows */
    struct buffer rows;
};

static uint32_t row_in(struct map *rows, uint32_t number)
{
    return map_index(rows, &number, sizeof number);
}

static uint32_t number_at(const struct map *rows, size_t row)
{
    return *(const uint32_t *)map_key(rows, row);
}

static void encode_tree(struct encoder *encoder, const struct thread_writer *thread,
                        const struct thread_sums *sums)
{
    struct buffer *out = &encoder->rows;
    encode_uint(out, thread->number);
    encode_text(out, thread->name);
    ENCODE_UINTS(out, 0, thread->nodes.count);
    for (size_t i = 0; i < thread->nodes.count; i++)
        ENCODE_UINTS(out, i - thread->nodes.items[i].parent,
                     row_in(&encoder->names, thread->nodes.items[i].name),
                     i ? sums->by_node.items[i].calls : 1, sums->by_node.items[i].inclusive);
}

static void encode_mpi_call(struct encoder *encoder, uint32_t site, const struct node_sums *node)
{
    struct buffer *out = &encoder->rows;
    const struct site *place = site == NO_INDEX ? &(struct site){.module = NO_INDEX}
                                                : map_key(&encoder->writer->catalog.sites, site);
    size_t buckets = 0;
    for (size_t i = 0; node->histogram && i < DURATION_BUCKETS; i++)
        buckets += node->histogram[i] != 0;
    ENCODE_UINTS(
        out, 1, place->module == NO_INDEX ? 0 : row_in(&encoder->modules, place->module) + 1,
        place->address, node->sent, node->received, node->shortest, node->longest, buckets);
    for (size_t i = 0; node->histogram && i < DURATION_BUCKETS; i++)
        if (node->histogram[i])
            ENCODE_UINTS(out, i, node->histogram[i]);
}

static void encode_values(struct buffer *out, const struct map *values)
{
    for (size_t i = 0; i < values->count; i++) {
        const struct user_event *event = map_value(values, i);
        encode_text(out, event->name);
        ENCODE_UINTS(out, (uint32_t)(event->node + 1), event->count);
        encode_real(out, event->min);
        encode_real(out, event->max);
        encode_real(out, event->mean);
        encode_real(out, event->squares);
    }
}

static void encode_thread(struct encoder *encoder, const struct thread_writer *thread,
                          struct buffer *out)
{
    const struct thread_sums *sums = &encoder->rank->sums.threads.items[thread->place];
    struct buffer *rows = &encoder->rows;
    encode_tree(encoder, thread, sums);
    encode_section(out, SECTION_TREE, rows);
    if (sums->counters.count) {
        encode_uint(rows, thread->number);
        for (size_t node = 0; node < thread->nodes.count; node++)
            for (size_t i = 0; i < encoder->writer->catalog.counters.count; i++)
                encode_int(rows, counter_sum_at(sums, i, node));
        encode_section(out, SECTION_COUNTER_VALUES, rows);
    }
    encode_uint(rows, thread->number);
    for (size_t node = 0; node < thread->nodes.count; node++)
        if (thread->nodes.items[node].is_mpi) {
            encode_uint(rows, node);
            encode_mpi_call(encoder, thread->nodes.items[node].site, &sums->by_node.items[node]);
        }
    encode_section(out, SECTION_MPI_CALLS, rows);
    encode_uint(rows, thread->number);
    encode_values(rows, &sums->values);
    encode_section(out, SECTION_EVENTS, rows);
}

static void encode_traffic(struct encoder *encoder, struct buffer *out)
{
    struct rank_writer *rank = encoder->rank;
    struct buffer *rows = &encoder->rows;
    for (size_t i = 0; i < rank->communicators.count; i++) {
        const struct communicator *communicator =
            map_value(&encoder->writer->communicators, rank->communicators.items[i]);
        encode_uint(rows, communicator->identity);
        encode_pair(rows, communicator->name, communicator->creator);
        ENCODE_UINTS(rows, communicator->size, communicator->remote_size);
    }
    encode_section(out, SECTION_COMMUNICATORS, rows);
    encode_uint(rows, 0);
    for (size_t i = 0; i < rank->sums.flows.count; i++) {
        const struct flow_key *key = map_key(&rank->sums.flows, i);
        const struct traffic *traffic = map_value(&rank->sums.flows, i);
        encode_int(rows, key->destination < 0 ? PEER_OUTSIDE_JOB : key->destination);
        encode_int(rows, key->tag);
        ENCODE_UINTS(rows, rank_writer_communicator(encoder->writer, rank, key->communicator),
                     traffic->messages, traffic->bytes, traffic->shortest, traffic->longest);
    }
    encode_section(out, SECTION_FLOWS, rows);
    for (size_t i = 0; i < rank->sums.io.count; i++) {
        const struct io_record *record = map_value(&rank->sums.io, i);
        encode_text(rows, record->file);
        ENCODE_UINTS(rows, row_in(&encoder->names, record->routine), record->calls, record->ticks,
                     record->bytes);
    }
    encode_section(out, SECTION_IO, rows);
}

static void encode_definitions(struct encoder *encoder, struct buffer *out)
{
    const struct catalog *catalog = &encoder->writer->catalog;
    struct buffer *rows = &encoder->rows;
    for (size_t i = 0; i < encoder->names.count; i++) {
        const struct name *name = catalog_name(catalog, number_at(&encoder->names, i));
        encode_pair(rows, name->text, name->group);
    }
    encode_section(out, SECTION_NAMES, rows);
    for (size_t i = 0; i < encoder->modules.count; i++) {
        const struct module_identity *module =
            map_value(&catalog->modules, number_at(&encoder->modules, i));
        encode_text(rows, module->path);
        encode_bytes(rows, module->build_id, module->build_id_size);
        ENCODE_UINTS(rows, module->file_size, module->modified_ns);
    }
    encode_section(out, SECTION_MODULES, rows);
    for (size_t i = 0; i < catalog->counters.count; i++) {
        encode_text(rows, map_key(&catalog->counters, i));
        encode_uint(rows, catalog_counter_flags(catalog, i));
    }
    encode_section(out, SECTION_COUNTERS, rows);
}

static struct period_of_trace life_of(const struct rank_writer *rank)
{
    struct period_of_trace life = {LAST_MOMENT, 0};
    for (size_t i = 0; i < rank->threads.count; i++) {
        const struct thread_writer *thread = rank->threads.items[i];
        if (thread->first_time >= 0 && thread->first_time < life.from)
            life.from = thread->first_time;
        life.to = thread->time > life.to ? thread->time : life.to;
    }
    life.from = life.from < life.to ? life.from : life.to;
    return life;
}

static bool calls_mpi(const struct encoder *encoder)
{
    for (size_t i = 0; i < encoder->names.count; i++)
        if (catalog_name(&encoder->writer->catalog, number_at(&encoder->names, i))->is_mpi)
            return true;
    return false;
}

/* While tracing was off on the main thread. */
static trace_time time_paused(const struct rank_writer *rank)
{
    for (size_t i = 0; i < rank->threads.count; i++) {
        const struct thread_writer *thread = rank->threads.items[i];
        if (thread->number == 0 && thread->first_time >= 0)
            return thread->time - thread->first_time -
                   rank->sums.threads.items[thread->place].by_node.items[0].inclusive;
    }
    return 0;
}

static const char *clock_of(struct trace_writer *writer, const struct rank_writer *rank)
{
    if (writer->clock_owner == CLOCK_OF_PROCESS)
        return pool_printf(&writer->pool, "rank %u", rank->rank);
    return writer->clock_owner == CLOCK_OF_HOST ? rank->host : "shared";
}

static void encode_traits(unsigned traits, struct buffer *rows)
{
    if (traits & (TRAIT_KEPT_FIRST | TRAIT_KEPT_LAST))
        encode_pair(rows, TRACE_LIMITED, traits & TRAIT_KEPT_LAST ? "last" : "first");
    if (traits & TRAIT_FILTERED)
        encode_pair(rows, TRACE_FILTERED, "1");
}

static void encode_process(struct encoder *encoder, struct period_of_trace life, struct buffer *out)
{
    struct trace_writer *writer = encoder->writer;
    const struct rank_writer *rank = encoder->rank;
    const struct process_sums *sums = &rank->sums;
    struct buffer *rows = &encoder->rows;
    const struct thread_sums *mpi_thread = &sums->threads.items[sums->mpi_thread];
    struct period_of_trace span = sums->span;
    /* Time that was not traced is no work. */
    trace_time length = rank->useful >= 0 ? span.to - span.from : mpi_thread->span_traced;
    if (sums->finds_span && !calls_mpi(encoder))
        length = 0;
    trace_time in_mpi = rank->useful >= 0 ? length - rank->useful : mpi_thread->span_mpi;
    uint32_t fact = map_find(&writer->facts, "started_ns", strlen("started_ns"));
    uint64_t started_ns =
        fact == NO_INDEX ? 0 : strtoull(*(const char **)map_value(&writer->facts, fact), NULL, 10);
    encode_text(rows, rank->host);
    ENCODE_UINTS(rows, 0, writer->size, rank->status);
    encode_int(rows, rank->code);
    ENCODE_UINTS(rows, started_ns + (uint64_t)life.from, NS_PER_SECOND, life.to - life.from,
                 time_paused(rank), length > 0 ? length : 0, in_mpi > 0 ? in_mpi : 0, 0);
    encode_section(out, SECTION_PROCESS, rows);
    encode_pair(rows, TRACE_CLOCK, clock_of(writer, rank));
    encode_traits(rank->traits, rows);
    if (!sums->finds_span)
        encode_pair(rows, TRACE_SPAN,
                    pool_printf(&writer->pool, "%" PRId64 " %" PRId64, span.from, span.to));
    encode_section(out, SECTION_ATTRIBUTES, rows);
}

void writer_put_profile(struct trace_writer *writer, struct rank_writer *rank)
{
    struct encoder encoder = {.writer = writer, .rank = rank};
    struct buffer body = {0}, payload = {0};
    struct period_of_trace life = life_of(rank);
    process_sums_finish(&rank->sums);
    for (size_t i = 0; i < rank->threads.count; i++)
        encode_thread(&encoder, rank->threads.items[i], &body);
    encode_traffic(&encoder, &body);
    encode_process(&encoder, life, &payload);
    encode_definitions(&encoder, &payload);
    buffer_append(&payload, body.bytes, body.size);
    payload.failed |= body.failed;
    writer_put_chunk(writer,
                     (struct chunk_header){.kind = CHUNK_PROFILE,
                                           .rank = rank->rank,
                                           .thread = CHUNK_ALL,
                                           .first_tick = (uint64_t)life.from,
                                           .last_tick = (uint64_t)life.to},
                     &payload);
    buffer_free(&body);
    buffer_free(&payload);
    buffer_free(&encoder.rows);
    map_clear(&encoder.names);
    map_clear(&encoder.modules);
}
