#include "pprof/model/decoder.h"

#include <endian.h>
#include <stdlib.h>

#include "lib/base/compiler.h"
#include "lib/format/trace_records.h"
#include "pprof/model/functions.h"
#include "pprof/util/order.h"

static const char *read_text(struct decoder *decoder, struct cursor *in)
{
    return decode_text_into(&decoder->profile->pool, in);
}

static uint32_t read_below(struct cursor *in, uint64_t limit)
{
    uint64_t value = decode_uint(in);
    if (value < limit)
        return (uint32_t)value;
    cursor_fail(in);
    return 0;
}

static uint32_t read_name(struct decoder *decoder, struct cursor *in)
{
    uint32_t row = read_below(in, decoder->names.count);
    return in->failed ? 0 : decoder->names.items[row];
}

/* A row plus 1, where 0 stands for none. */
static uint32_t read_optional_row(struct cursor *in, size_t row_count)
{
    uint32_t row = read_below(in, row_count + 1);
    return row ? row - 1 : NO_INDEX;
}

static size_t read_thread_index(struct decoder *decoder, struct cursor *in, uint32_t *number)
{
    *number = read_below(in, UINT32_MAX);
    return map_index(&decoder->thread_numbers, number, sizeof *number);
}

/* NULL unless the thread's tree came earlier. */
static struct thread *read_known_thread(struct decoder *decoder, struct cursor *in)
{
    uint32_t number;
    size_t index = read_thread_index(decoder, in, &number);
    if (!in->failed && index < decoder->profile->threads.count)
        return &decoder->profile->threads.items[index];
    cursor_fail(in);
    return NULL;
}

static void read_process(struct decoder *decoder, struct cursor *in)
{
    struct process *process = &decoder->profile->process;
    const char *host = read_text(decoder, in);
    process->host = map_index(&decoder->catalog->hosts, host, strlen(host));
    process->pid = decode_uint(in);
    process->job_size = decode_uint(in);
    process->status = decode_uint(in);
    process->code = decode_int(in);
    process->started_ns = decode_uint(in);
    process->ticks_per_second = (double)decode_uint(in);
    process->wall_ticks = decode_uint(in);
    process->paused_ticks = decode_uint(in);
    process->span_ticks = decode_uint(in);
    process->span_mpi_ticks = decode_uint(in);
    process->timer_cost_s = (double)decode_uint(in) / 1e12;
    if (cursor_left(in) == 0)
        return;
    process->checkpoint_s = decode_uint(in);
    process->machine = decode_uint(in);
    process->birth = decode_uint(in);
}

static void read_attributes(struct decoder *decoder, struct cursor *in)
{
    attributes_decode(&decoder->profile->attributes, in, &decoder->profile->pool);
}

struct name_row {
    uint32_t name;
    uint32_t follower; /* the row that came next the last time */
};

/* Ranks that differ still have most names in the same order, so this guesses before it looks. */
static uint32_t read_name_row(struct decoder *decoder, struct cursor *in, uint32_t guess)
{
    struct map *rows = &decoder->name_rows;
    if (guess < rows->count && rows->entries[guess].size <= cursor_left(in) &&
        memcmp(map_key(rows, guess), in->at, rows->entries[guess].size) == 0) {
        in->at += rows->entries[guess].size;
        return guess;
    }
    const unsigned char *start = in->at;
    struct cursor text = decode_bytes(in);
    struct cursor group = decode_bytes(in);
    if (in->failed)
        return NO_INDEX;
    size_t known = rows->count;
    rows->value_size = sizeof(struct name_row);
    uint32_t row = map_index(rows, start, (size_t)(in->at - start));
    if (row == known)
        *(struct name_row *)map_value(rows, row) =
            (struct name_row){catalog_add_name(decoder->catalog, text, group), NO_INDEX};
    return row;
}

void decoder_visit_names(const struct decoder *decoder,
                         void (*visit)(void *state, uint32_t name, struct cursor text), void *state)
{
    const struct map *rows = &decoder->name_rows;
    for (size_t i = 0; i < rows->count; i++) {
        const unsigned char *bytes = map_key(rows, i);
        struct cursor row = {.at = bytes, .end = bytes + rows->entries[i].size};
        visit(state, ((const struct name_row *)map_value(rows, i))->name, decode_bytes(&row));
    }
}

static void read_names(struct decoder *decoder, struct cursor *in)
{
    /* Most ranks have the names of the one before, and comparing is cheaper than looking up. */
    struct cursor section = *in;
    struct buffer *previous = &decoder->names_section;
    if (previous->size && previous->size == cursor_left(in) &&
        memcmp(previous->bytes, in->at, previous->size) == 0)
        return;

    decoder->names.count = 0;
    for (uint32_t before = NO_INDEX, guess = 0; cursor_left(in);) {
        uint32_t row = read_name_row(decoder, in, guess);
        if (row == NO_INDEX)
            break;
        struct name_row *rows = map_value(&decoder->name_rows, 0);
        if (before != NO_INDEX)
            rows[before].follower = row;
        LIST_APPEND(decoder->names, rows[row].name);
        guess = rows[row].follower;
        before = row;
    }
    buffer_clear(previous);
    if (!in->failed)
        buffer_append(previous, section.at, cursor_left(&section));
}

static void read_modules(struct decoder *decoder, struct cursor *in)
{
    while (cursor_left(in)) {
        struct module_identity module = module_identity_decode(in, &decoder->profile->pool);
        LIST_APPEND(decoder->modules, catalog_add_module(decoder->catalog, &module));
    }
}

static void read_counters(struct decoder *decoder, struct cursor *in)
{
    /* Values that were read earlier would have rows of the wrong length. */
    if (decoder->sections_seen & (1U << SECTION_COUNTER_VALUES | 1U << SECTION_STATED_THREAD))
        cursor_fail(in);
    while (cursor_left(in)) {
        const char *name = read_text(decoder, in);
        unsigned flags = (unsigned)decode_uint(in);
        LIST_APPEND(decoder->profile->counters, catalog_add_counter(decoder->catalog, name, flags));
    }
}

/* Most of a run's bytes pass through here. Up to 8 bytes of a number are packed together at once,
 * since a loop would guess each number's length wrong. */
ALWAYS_INLINE uint64_t read_long(struct cursor *in)
{
    uint64_t word = 0;
    if (cursor_left(in) >= sizeof word)
        memcpy(&word, in->at, sizeof word);
    word = le64toh(word);
    uint64_t ends = ~word & UINT64_C(0x8080808080808080);
    if (cursor_left(in) < sizeof word || !ends)
        return decode_uint(in);
    in->at += __builtin_ctzll(ends) / 8 + 1;
    word &= (ends ^ (ends - 1)) & UINT64_C(0x7f7f7f7f7f7f7f7f);
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (word & UINT64_C(0x0fffffff)) | (word >> 32) << 28;
}

ALWAYS_INLINE void read_node(struct decoder *decoder, struct cursor *in, struct node *node,
                             uint32_t index)
{
    uint64_t distance = decode_uint(in), row = decode_uint(in);
    if (distance > index || (distance == 0 && index > 0) || row >= decoder->names.count) {
        cursor_fail(in);
        return;
    }
    node->parent = index - (uint32_t)distance;
    node->name = decoder->names.items[row];
    node->calls = decode_uint(in);
    node->ticks = read_long(in);
}

static void read_tree(struct decoder *decoder, struct cursor *in)
{
    struct profile *profile = decoder->profile;
    struct thread thread = {0};
    bool is_new = read_thread_index(decoder, in, &thread.number) == profile->threads.count;
    thread.name = read_text(decoder, in);
    uint64_t open_plus_one = decode_uint(in);
    thread.node_count = decode_count(in);
    thread.open_node = open_plus_one <= thread.node_count ? (uint32_t)open_plus_one - 1 : NO_INDEX;
    if (!is_new || thread.node_count == 0 || thread.node_count > cursor_left(in) / 4) {
        cursor_fail(in);
        return;
    }
    thread.nodes = pool_allocate(&profile->pool, thread.node_count, sizeof *thread.nodes);
    struct cursor nodes = *in; /* a copy can stay in registers */
    for (uint32_t i = 0; i < thread.node_count && !nodes.failed; i++)
        read_node(decoder, &nodes, &thread.nodes[i], i);
    *in = nodes;
    LIST_APPEND(profile->threads, thread);
}

static void read_stated_nodes(struct decoder *decoder, struct cursor *in, struct thread *thread)
{
    struct pool *pool = &decoder->profile->pool;
    size_t width = decoder->profile->counters.count;
    thread->node_count = decode_count(in);
    if (thread->node_count == 0 || thread->node_count > cursor_left(in) / (7 + 2 * width)) {
        cursor_fail(in);
        return;
    }
    thread->nodes = pool_allocate(pool, thread->node_count, sizeof *thread->nodes);
    if (width) {
        thread->exclusive_counts = pool_allocate(pool, thread->node_count * width, sizeof(int64_t));
        thread->inclusive_counts = pool_allocate(pool, thread->node_count * width, sizeof(int64_t));
    }
    struct cursor nodes = *in;
    for (uint32_t i = 0; i < thread->node_count && !nodes.failed; i++) {
        struct node *node = &thread->nodes[i];
        read_node(decoder, &nodes, node, i);
        node->child_calls = decode_uint(&nodes);
        node->own_ticks = read_long(&nodes);
        node->assumed = decode_uint(&nodes);
        node->visible = true;
        for (size_t at = i * width; at < (i + 1) * width; at++) {
            thread->exclusive_counts[at] = decode_int(&nodes);
            thread->inclusive_counts[at] = decode_int(&nodes);
        }
    }
    *in = nodes;
    if (!in->failed)
        tree_derive_shape(thread, decoder->catalog, &decoder->scratch);
}

static void read_stated_thread(struct decoder *decoder, struct cursor *in)
{
    struct profile *profile = decoder->profile;
    struct thread thread = {.open_node = NO_INDEX};
    if (read_thread_index(decoder, in, &thread.number) != profile->threads.count)
        cursor_fail(in);
    thread.name = read_text(decoder, in);
    thread.mpi_ticks = decode_uint(in);
    struct thread *paths = pool_allocate(&profile->pool, 1, sizeof *paths);
    *paths = thread;
    read_stated_nodes(decoder, in, &thread);
    read_stated_nodes(decoder, in, paths);
    if (in->failed || !thread.nodes)
        return;
    thread.nodes[0].visible = !thread.nodes[0].assumed;
    thread.paths = paths;
    LIST_APPEND(profile->threads, thread);
}

static void read_stated_bytes(struct decoder *decoder, struct cursor *in)
{
    while (cursor_left(in)) {
        struct stated_bytes row;
        row.routine = read_name(decoder, in);
        row.received = decode_uint(in);
        row.bytes = decode_uint(in);
        LIST_APPEND(decoder->profile->stated_bytes, row);
    }
}

static void read_counter_values(struct decoder *decoder, struct cursor *in)
{
    struct profile *profile = decoder->profile;
    struct thread *thread = read_known_thread(decoder, in);
    if (!thread || profile->counters.count == 0)
        return;
    size_t count = thread->node_count * profile->counters.count;
    if (count > cursor_left(in)) {
        cursor_fail(in);
        return;
    }
    thread->exclusive_counts = pool_allocate(&profile->pool, count, sizeof(int64_t));
    thread->inclusive_counts = pool_allocate(&profile->pool, count, sizeof(int64_t));
    for (size_t i = 0; i < count; i++)
        thread->inclusive_counts[i] = thread->exclusive_counts[i] = decode_int(in);
}

static uint32_t read_site(struct decoder *decoder, struct cursor *in, uint32_t callee)
{
    uint32_t row = read_optional_row(in, decoder->modules.count);
    struct site site = {
        .address = decode_uint(in),
        .module = row == NO_INDEX ? NO_INDEX : decoder->modules.items[row],
        .callee = callee,
    };
    return map_index(&decoder->catalog->sites, &site, sizeof site);
}

static void read_frames(struct decoder *decoder, struct cursor *in, struct mpi_call *call,
                        uint32_t routine)
{
    call->frame_count = decode_count(in);
    if (call->frame_count == 0)
        cursor_fail(in);
    decoder->profile->has_callers |= call->frame_count > 1;
    call->frames = pool_allocate(&decoder->profile->pool, call->frame_count, sizeof *call->frames);
    for (size_t i = 0; i < call->frame_count && !in->failed; i++)
        call->frames[i] = read_site(decoder, in, i == 0 ? routine : NO_INDEX);
}

static void read_mpi_calls(struct decoder *decoder, struct cursor *in)
{
    struct pool *pool = &decoder->profile->pool;
    struct thread *thread = read_known_thread(decoder, in);
    while (thread && cursor_left(in)) {
        struct node *node = &thread->nodes[read_below(in, thread->node_count)];
        struct mpi_call *call = pool_allocate(pool, 1, sizeof *call);
        read_frames(decoder, in, call, node->name);
        call->bytes_sent = decode_uint(in);
        call->bytes_received = decode_uint(in);
        call->shortest = decode_uint(in);
        call->longest = decode_uint(in);
        call->bucket_count = decode_count(in);
        call->histogram = pool_allocate(pool, call->bucket_count, sizeof *call->histogram);
        for (size_t i = 0; i < call->bucket_count; i++) {
            call->histogram[i].bucket = read_below(in, DURATION_BUCKETS);
            call->histogram[i].calls = decode_uint(in);
        }
        node->mpi = call;
    }
}

static void read_flows(struct decoder *decoder, struct cursor *in)
{
    decode_uint(in); /* the thread */
    while (cursor_left(in)) {
        struct flow flow;
        flow.destination = decode_int(in);
        flow.tag = decode_int(in);
        flow.communicator = read_optional_row(in, decoder->profile->communicators.count);
        flow.traffic.messages = decode_uint(in);
        flow.traffic.bytes = decode_uint(in);
        flow.traffic.shortest = decode_uint(in);
        flow.traffic.longest = decode_uint(in);
        if (flow.destination < PEER_OUTSIDE_JOB || flow.destination > INT32_MAX)
            cursor_fail(in);
        LIST_APPEND(decoder->profile->flows, flow);
    }
}

static void read_communicators(struct decoder *decoder, struct cursor *in)
{
    while (cursor_left(in)) {
        struct communicator communicator;
        communicator.identity = decode_uint(in);
        communicator.name = read_text(decoder, in);
        communicator.creator = read_text(decoder, in);
        communicator.size = decode_uint(in);
        communicator.remote_size = decode_uint(in);
        LIST_APPEND(decoder->profile->communicators, communicator);
    }
}

static void read_io(struct decoder *decoder, struct cursor *in)
{
    while (cursor_left(in)) {
        struct io_record record;
        record.file = read_text(decoder, in);
        record.routine = read_name(decoder, in);
        record.calls = decode_uint(in);
        record.ticks = decode_uint(in);
        record.bytes = decode_uint(in);
        LIST_APPEND(decoder->profile->io, record);
    }
}

static void read_events(struct decoder *decoder, struct cursor *in)
{
    struct thread *thread = read_known_thread(decoder, in);
    if (!thread)
        return;
    const size_t smallest_row = 7;
    thread->events = pool_allocate(&decoder->profile->pool, cursor_left(in) / smallest_row + 1,
                                   sizeof *thread->events);
    for (thread->event_count = 0; cursor_left(in); thread->event_count++) {
        struct user_event *event = &thread->events[thread->event_count];
        event->name = read_text(decoder, in);
        event->node = read_optional_row(in, thread->node_count);
        event->count = decode_uint(in);
        event->min = decode_real(in);
        event->max = decode_real(in);
        event->mean = decode_real(in);
        event->squares = decode_real(in);
        if (event->count == 0)
            cursor_fail(in);
    }
}

static void read_timer_sites(struct decoder *decoder, struct cursor *in)
{
    struct thread *thread = read_known_thread(decoder, in);
    while (thread && cursor_left(in)) {
        struct node *node = &thread->nodes[read_below(in, thread->node_count)];
        uint32_t site = read_site(decoder, in, NO_INDEX);
        if (node->placed)
            cursor_fail(in);
        if (in->failed)
            return;
        node->name = catalog_place_name(decoder->catalog, node->name, site);
        node->placed = true;
    }
}

static void read_untraced_nodes(struct decoder *decoder, struct cursor *in)
{
    struct thread *thread = read_known_thread(decoder, in);
    while (thread && cursor_left(in))
        thread->nodes[read_below(in, thread->node_count)].untraced = true;
}

static void read_functions(struct decoder *decoder, struct cursor *in)
{
    catalog_read_functions(decoder->catalog, in);
}

static void read_notes(struct decoder *decoder, struct cursor *in)
{
    while (cursor_left(in))
        LIST_APPEND(decoder->profile->notes, read_text(decoder, in));
}

static const struct section_reader {
    void (*read)(struct decoder *decoder, struct cursor *in);
    bool per_thread;
    bool needs_names;
} section_readers[] = {
    [SECTION_PROCESS] = {.read = read_process},
    [SECTION_ATTRIBUTES] = {.read = read_attributes},
    [SECTION_NAMES] = {.read = read_names},
    [SECTION_MODULES] = {.read = read_modules},
    [SECTION_COUNTERS] = {.read = read_counters},
    [SECTION_TREE] = {.read = read_tree, .per_thread = true, .needs_names = true},
    [SECTION_COUNTER_VALUES] = {.read = read_counter_values, .per_thread = true},
    [SECTION_MPI_CALLS] = {.read = read_mpi_calls, .per_thread = true},
    [SECTION_FLOWS] = {.read = read_flows, .per_thread = true},
    [SECTION_COMMUNICATORS] = {.read = read_communicators},
    [SECTION_IO] = {.read = read_io, .needs_names = true},
    [SECTION_NOTES] = {.read = read_notes},
    [SECTION_EVENTS] = {.read = read_events, .per_thread = true},
    [SECTION_TIMER_SITES] = {.read = read_timer_sites, .per_thread = true},
    [SECTION_FUNCTIONS] = {.read = read_functions},
    [SECTION_UNTRACED_NODES] = {.read = read_untraced_nodes, .per_thread = true},
    [SECTION_STATED_THREAD] = {.read = read_stated_thread, .per_thread = true, .needs_names = true},
    [SECTION_STATED_BYTES] = {.read = read_stated_bytes, .needs_names = true},
};

static bool read_section(struct decoder *decoder, uint64_t kind, struct cursor content)
{
    if (kind >= COUNT_OF(section_readers) || !section_readers[kind].read)
        return true;
    const struct section_reader *reader = &section_readers[kind];
    if (!reader->per_thread && decoder->sections_seen & 1U << kind)
        return false;
    if (reader->needs_names && !(decoder->sections_seen & 1U << SECTION_NAMES))
        return false;
    decoder->sections_seen |= 1U << kind;
    reader->read(decoder, &content);
    return !content.failed;
}

static int by_thread_number(const void *first, const void *second)
{
    const struct thread *a = first;
    const struct thread *b = second;
    return COMPARE(a->number, b->number);
}

bool decoder_read(struct decoder *decoder, struct cursor payload, struct profile *profile)
{
    profile_reset(profile);
    decoder->profile = profile;
    decoder->modules.count = 0;
    decoder->sections_seen = 0;
    map_clear(&decoder->thread_numbers);
    while (cursor_left(&payload)) {
        uint64_t kind = decode_uint(&payload);
        struct cursor content = decode_bytes(&payload);
        if (payload.failed || !read_section(decoder, kind, content))
            return false;
    }
    if (profile->process.ticks_per_second == 0 || profile->threads.count == 0)
        return false;

    qsort(profile->threads.items, profile->threads.count, sizeof(struct thread), by_thread_number);
    for (size_t i = 0; i < profile->threads.count; i++)
        if (!profile->threads.items[i].paths)
            tree_derive(&profile->threads.items[i], profile->counters.count, decoder->catalog,
                        &decoder->scratch);
    return profile->threads.items[0].number == 0 || profile->threads.items[0].paths;
}

void decoder_free(struct decoder *decoder)
{
    free(decoder->names.items);
    free(decoder->modules.items);
    buffer_free(&decoder->names_section);
    map_clear(&decoder->name_rows);
    map_clear(&decoder->thread_numbers);
    tree_scratch_free(&decoder->scratch);
}
