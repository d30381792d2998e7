#include "lib/output/profile.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/core/calls.h"
#include "lib/core/features.h"
#include "lib/core/notes.h"
#include "lib/core/paths.h"
#include "lib/core/selection.h"
#include "lib/core/sites.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/core/timers.h"
#include "lib/core/traffic.h"
#include "lib/core/tree.h"
#include "lib/core/user_events.h"
#include "lib/format/chunk.h"
#include "lib/format/encode.h"
#include "lib/output/description.h"

struct node_copy {
    const struct node *node;
    uint64_t calls;
    uint64_t ticks;
    uint64_t children_ticks;
};

static void copy_nodes(struct node_copy *copies, const struct thread *thread, uint32_t count)
{
    const struct node *node = thread->root;
    for (uint32_t i = 0; node && i < count; i++, node = node->next)
        copies[i] = (struct node_copy){node, LOAD(node->calls), LOAD(node->ticks), 0};
    uint64_t now = timebase_now(), idle_since = LOAD(thread->idle_since);
    /* Children come after their parents. A running thread's may have been read later, too. */
    for (struct node_copy *copy = copies + count; copy-- > copies;) {
        copy->ticks = tree_settle_ticks(
            copy->ticks, idle_since && idle_since < now && copy > copies ? idle_since : now);
        if (copy->ticks < copy->children_ticks)
            copy->ticks = copy->children_ticks;
        /* It began during a pause and ran on after it. */
        if (copy->calls == 0 && copy->ticks > 0 && copy->node->kind == NODE_TIMER &&
            !LOAD(copy->node->borrowed))
            copy->calls = 1;
        if (copy->node->parent)
            copies[copy->node->parent->number].children_ticks += copy->ticks;
    }
}

static void encode_tree(struct buffer *rows, struct thread *thread, uint32_t open_plus_one,
                        uint32_t count)
{
    struct node_copy *copies = count ? calloc(count, sizeof *copies) : NULL;
    if (!copies) {
        rows->failed = true;
        return;
    }
    copy_nodes(copies, thread, count);
    char scratch[16];
    encode_uint(rows, thread->number);
    encode_text(rows, thread_name(thread, scratch));
    encode_uint(rows, open_plus_one);
    encode_uint(rows, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct node *node = copies[i].node;
        encode_uint(rows, node->parent ? i - node->parent->number : 0);
        encode_uint(rows, node->name->row);
        encode_uint(rows, copies[i].calls);
        encode_uint(rows, copies[i].ticks);
    }
    free(copies);
}

static void encode_durations(struct buffer *rows, const struct mpi_node *call)
{
    uint64_t counts[DURATION_BUCKETS] = {0}, used = 0, latest = LOAD(call->latest);
    uint64_t shortest = LOAD(call->shortest), longest = LOAD(call->longest);
    if ((int64_t)latest >= 0) {
        counts[duration_bucket(latest)] = 1;
        shortest = latest < shortest ? latest : shortest;
        longest = latest > longest ? latest : longest;
    }
    for (unsigned bucket = 0; bucket < DURATION_BUCKETS; bucket++)
        used += (counts[bucket] += LOAD(call->durations[bucket])) != 0;
    encode_uint(rows, used ? shortest : 0);
    encode_uint(rows, used ? longest : 0);
    encode_uint(rows, used);
    for (unsigned bucket = 0; bucket < DURATION_BUCKETS; bucket++) {
        if (counts[bucket]) {
            encode_uint(rows, bucket);
            encode_uint(rows, counts[bucket]);
        }
    }
}

static void encode_mpi_calls(struct buffer *rows, const struct thread *thread, uint32_t count)
{
    for (const struct node *node = thread->root; node && count-- > 0; node = node->next) {
        if (node->kind != NODE_MPI)
            continue;
        const struct mpi_node *call = (const struct mpi_node *)node;
        encode_uint(rows, node->number);
        encode_uint(rows, call->frame_count);
        for (unsigned frame = 0; frame < call->frame_count; frame++)
            location_encode(rows, call->frames[frame]);
        encode_uint(rows, LOAD(call->sent) + LOAD(call->sent_later));
        encode_uint(rows, LOAD(call->received) + LOAD(call->received_later));
        encode_durations(rows, call);
    }
}

static void encode_thread(struct buffer *sections, struct buffer *rows, struct thread *thread)
{
    uint32_t count = thread->node_count;
    /* Compared, not followed: the thread may be in a node that is newer than the count. */
    const struct node *current = LOAD(thread->current), *node = thread->root;
    uint32_t open_plus_one = 0;
    for (uint32_t i = 0; node && i < count; i++, node = node->next)
        if (node == current || (current && i == 0))
            open_plus_one = i + 1;
    encode_tree(rows, thread, open_plus_one, count);
    encode_section(sections, SECTION_TREE, rows);
    for (unsigned i = 0; all_features[i]; i++)
        all_features[i]->encode_thread(sections, thread, count);
    encode_uint(rows, thread->number);
    encode_mpi_calls(rows, thread, count);
    encode_section(sections, SECTION_MPI_CALLS, rows);
    encode_uint(rows, thread->number);
    paths_encode_sites(rows, thread, count);
    encode_section(sections, SECTION_TIMER_SITES, rows);
    if (thread->events) {
        encode_uint(rows, thread->number);
        user_events_encode(rows, thread, count);
        encode_section(sections, SECTION_EVENTS, rows);
    }
}

static void encode_process(struct buffer *rows, const struct process_state *state,
                           uint64_t wall_now)
{
    struct utsname system = {0};
    uname(&system);
    uint64_t measured_now = timebase_now();
    uint64_t ticks_per_second = timebase_ticks_per_second();
    encode_text(rows, system.nodename);
    encode_uint(rows, (uint64_t)getpid());
    encode_uint(rows, (uint64_t)state->ranks);
    encode_uint(rows, state->status);
    encode_int(rows, state->code);
    encode_uint(rows, timebase_started_ns());
    encode_uint(rows, ticks_per_second);
    encode_uint(rows, wall_now - timebase_origin());
    encode_uint(rows, wall_now > measured_now ? wall_now - measured_now : 0);
    encode_uint(rows, state->span_ticks);
    encode_uint(rows, state->span_mpi_ticks);
    encode_uint(rows, timers_cost_milliticks() * 1000000000 / ticks_per_second);
}

static void encode_modules(struct buffer *rows)
{
    for (const struct module *module = modules_first(); module; module = module->next) {
        encode_text(rows, module->path);
        encode_bytes(rows, module->build_id, module->build_id_size);
        encode_uint(rows, module->file_size);
        encode_uint(rows, module->modified_ns);
    }
}

static void encode_names(struct buffer *rows)
{
    struct buffer groups = {0};
    for (const struct name *name = names_first(); name; name = name->next) {
        buffer_clear(&groups);
        selection_append_groups(&groups, name->text, name->group);
        encode_text(rows, name->text);
        encode_text(rows, buffer_text(&groups));
    }
    buffer_free(&groups);
}

static void add_section(struct buffer *sections, enum section_kind kind,
                        void (*encode_rows)(struct buffer *rows))
{
    struct buffer rows = {0};
    encode_rows(&rows);
    encode_section(sections, kind, &rows);
    buffer_free(&rows);
}

void profile_encode(struct buffer *chunk, const struct process_state *state)
{
    /* What refers to names, modules and communicators is taken before them, so that they cover it,
     * and is stored after them. */
    struct buffer measured = {0}, payload = {0}, rows = {0};
    for (unsigned i = 0; all_features[i]; i++)
        all_features[i]->encode_process(&measured);
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        encode_thread(&measured, &rows, thread);
        encode_uint(&rows, thread->number);
        traffic_encode_flows(&rows, thread);
        encode_section(&measured, SECTION_FLOWS, &rows);
    }
    uint64_t wall_now = timebase_wall_now();
    add_section(&measured, SECTION_IO, traffic_encode_files);

    encode_process(&rows, state, wall_now);
    encode_section(&payload, SECTION_PROCESS, &rows);
    add_section(&payload, SECTION_ATTRIBUTES, describe_process);
    add_section(&payload, SECTION_NAMES, encode_names);
    add_section(&payload, SECTION_MODULES, encode_modules);
    add_section(&payload, SECTION_COMMUNICATORS, traffic_encode_communicators);
    add_section(&payload, SECTION_NOTES, notes_encode);
    buffer_append(&payload, measured.bytes, measured.size);
    payload.failed |= measured.failed;
    buffer_free(&measured);

    chunk_append(chunk,
                 (struct chunk_header){.kind = CHUNK_PROFILE,
                                       .rank = (uint32_t)state->rank,
                                       .thread = CHUNK_ALL,
                                       .sequence = state->sequence,
                                       .first_tick = timebase_origin(),
                                       .last_tick = wall_now},
                 &payload);
    buffer_free(&payload);
    buffer_free(&rows);
}
