#include <inttypes.h>
#include <stdio.h>

#include "lib/core/functions.h"
#include "lib/core/modules.h"
#include "lib/core/traffic.h"
#include "lib/format/chunk.h"
#include "lib/format/encode.h"
#include "lib/format/groups.h"
#include "lib/format/monitor.h"
#include "lib/format/trace_records.h"
#include "lib/image/snapshot.h"
#include "lib/image/threads.h"

static uint64_t since(uint64_t now, uint64_t start)
{
    return now > start ? now - start : 0;
}

static void encode_span(struct buffer *rows, const struct span_record *span,
                        struct threads_taken taken)
{
    uint64_t ticks = span->closed_ticks, mpi_ticks = span->closed_mpi_ticks;
    uint64_t opened_at = span->opened_at;
    if (opened_at) {
        ticks += since(taken.now, opened_at);
        mpi_ticks += since(taken.mpi_ticks, span->mpi_ticks_at_opening);
    }
    /* No efficiency is better than a flattering one. */
    bool lacks_calls = view_flag(&span->lacks_calls);
    encode_uint(rows, lacks_calls ? 0 : ticks);
    encode_uint(rows, lacks_calls ? 0 : mpi_ticks < ticks ? mpi_ticks : ticks);
}

static uint64_t paused_ticks(const struct view *view)
{
    const struct clock_record *clock = &view->root->clock;
    uint64_t ended = clock->paused_ticks, frozen_at = clock->frozen_at;
    uint64_t with_this_one = frozen_at ? since(view_wall_now(view), frozen_at) : 0;
    return with_this_one > ended ? with_this_one : ended;
}

/* Returns the wall clock. */
static uint64_t encode_process(struct buffer *rows, struct view *view, struct stamp stamp,
                               struct threads_taken taken)
{
    const struct process_record *process = &view->root->process;
    const struct clock_record *clock = &view->root->clock;
    uint64_t paused = paused_ticks(view), ticks_per_second = clock->ticks_per_second;
    encode_text(rows, view_text(view, process->host));
    encode_uint(rows, process->pid);
    encode_uint(rows, (uint64_t)process->ranks);
    encode_uint(rows, (uint64_t)stamp.status);
    encode_int(rows, stamp.code);
    encode_uint(rows, clock->started_ns);
    encode_uint(rows, ticks_per_second);
    encode_uint(rows, since(taken.now + paused, clock->origin));
    encode_uint(rows, paused);
    encode_span(rows, &view->root->span, taken);
    encode_uint(rows, ticks_per_second ? clock->timer_cost * SECOND / ticks_per_second : 0);
    encode_uint(rows, process->checkpoint_s);
    encode_uint(rows, process->machine);
    encode_uint(rows, process->birth);
    return taken.now + paused;
}

static void encode_trace_attributes(struct buffer *rows, const struct trace_record *trace)
{
    char text[256];
    if (!trace->clock)
        return;
    snprintf(text, sizeof text, "%016" PRIx64, (uint64_t)trace->clock);
    encode_pair(rows, TRACE_CLOCK, text);
    int length = 0;
    for (uint32_t i = 0; i < trace->sample_count && i < LENGTH_OF(trace->samples); i++) {
        const struct clock_sample *sample = &trace->samples[i];
        length +=
            snprintf(text + length, sizeof text - (size_t)length,
                     "%s%" PRIu64 " %" PRIu64 " %" PRIu64, i ? " " : "", (uint64_t)sample->own,
                     (uint64_t)sample->reference, (uint64_t)sample->error);
    }
    if (length)
        encode_pair(rows, TRACE_SYNC, text);
    uint64_t off_since = trace->off_since;
    snprintf(text, sizeof text, "%" PRIu64, off_since);
    if (off_since)
        encode_pair(rows, TRACE_OFF_SINCE, text);
    if (trace->limiting != LIMIT_NOT_REACHED)
        encode_pair(rows, TRACE_LIMITED, trace->limiting == LIMIT_KEPT_LAST ? "last" : "first");
}

static void encode_attributes(struct buffer *rows, struct view *view)
{
    const struct blob *attributes = view_blob(view, view->root->process.attributes);
    if (attributes)
        buffer_append(rows, attributes->bytes, attributes->size);
    const char *monitor = view_text(view, view->root->process.monitor);
    if (*monitor)
        encode_pair(rows, MONITOR_ATTRIBUTE, monitor);
    encode_trace_attributes(rows, &view->root->trace);
    if (view->root->clock.frozen_at)
        encode_pair(rows, PAUSED_ATTRIBUTE, "yes");
    for (const struct metadata_entry *entry = VIEW(view, view->root->metadata); entry;
         entry = VIEW(view, entry->next)) {
        const char *key = view_text(view, entry->key);
        encode_uint(rows, strlen(METADATA_PREFIX) + strlen(key));
        buffer_append_text(rows, METADATA_PREFIX);
        buffer_append_text(rows, key);
        encode_text(rows, view_text(view, entry->text));
    }
}

struct assignment {
    const char *pattern, *groups;
};

static void encode_names(struct buffer *rows, struct view *view)
{
    struct buffer groups = PAGED_BUFFER, rules = PAGED_BUFFER;
    for (const struct rule *rule = VIEW(view, view->root->assignments); rule;
         rule = VIEW(view, rule->next))
        buffer_append(
            &rules,
            &(struct assignment){view_text(view, rule->subject), view_text(view, rule->groups)},
            sizeof(struct assignment));
    const struct assignment *assignments = (const struct assignment *)rules.bytes;

    const struct name *name;
    for (const struct name *address = view->root->names; (name = VIEW(view, address));
         address = name->next) {
        const char *text = view_text(view, address->text), *initial = view_text(view, name->group);
        buffer_clear(&groups);
        if (groups_begin(&groups, initial))
            for (size_t i = 0; i < rules.size / sizeof *assignments; i++)
                groups_add_if_matching(&groups, text, assignments[i].pattern,
                                       assignments[i].groups);
        groups_end(&groups, initial);
        encode_text(rows, text);
        encode_text(rows, buffer_text(&groups));
    }
    rows->failed |= groups.failed || rules.failed;
    buffer_free(&groups);
    buffer_free(&rules);
}

static void encode_modules(struct buffer *rows, struct view *view)
{
    for (const struct module *module = VIEW(view, view->root->modules); module;
         module = VIEW(view, module->next)) {
        encode_text(rows, view_text(view, module->path));
        encode_bytes(rows, module->build_id,
                     module->build_id_size <= sizeof module->build_id ? module->build_id_size : 0);
        encode_uint(rows, module->file_size);
        encode_uint(rows, module->modified_ns);
    }
}

static void encode_communicators(struct buffer *rows, struct view *view)
{
    for (const struct communicator *listed = VIEW(view, view->root->communicators); listed;
         listed = VIEW(view, listed->next)) {
        char name[sizeof listed->name], creator[sizeof listed->creator];
        copy_shared_text(name, listed->name, sizeof name);
        copy_shared_text(creator, listed->creator, sizeof creator);
        encode_uint(rows, listed->identity);
        encode_text(rows, name);
        encode_text(rows, creator);
        encode_uint(rows, (uint64_t)listed->size);
        encode_uint(rows, (uint64_t)listed->remote_size);
    }
}

static void encode_files(struct buffer *rows, struct view *view)
{
    for (const struct file_operation *operation = VIEW(view, view->root->file_operations);
         operation; operation = VIEW(view, operation->next)) {
        const struct name *routine = VIEW(view, operation->routine);
        encode_text(rows, view_text(view, operation->file));
        encode_uint(rows, routine ? routine->row : 0);
        encode_uint(rows, operation->calls);
        encode_uint(rows, operation->ticks);
        encode_uint(rows, operation->bytes);
    }
}

static void encode_functions(struct buffer *rows, struct view *view)
{
    for (const struct function_record *record = VIEW(view, view->root->functions); record;
         record = VIEW(view, record->next)) {
        const struct name *name = record->name;
        const char *reason = view_text(view, record->reason);
        if (!name && !*reason)
            continue;
        encode_text(rows, view_text(view, name ? name->text : record->skipped_name));
        encode_uint(rows, view_flag(&record->is_throttled) ? FUNCTION_THROTTLED
                          : name                           ? FUNCTION_TIMED
                                                           : FUNCTION_SKIPPED);
        encode_text(rows, view_text(view, record->file));
        encode_uint(rows, record->line);
        encode_text(rows, view_text(view, record->library));
        encode_text(rows, reason);
    }
}

static void encode_notes(struct buffer *rows, struct view *view)
{
    for (const struct blob *text = view_blob(view, view->root->notes); text;
         text = view_blob(view, text->next))
        encode_bytes(rows, text->bytes, text->size);
    if (view_flag(&view->root->ran_out_of_memory))
        encode_text(rows, OUT_OF_MEMORY_NOTE);
}

static const struct {
    enum section_kind kind;
    void (*encode_rows)(struct buffer *rows, struct view *view);
} tables[] = {
    {SECTION_ATTRIBUTES, encode_attributes}, {SECTION_NAMES, encode_names},
    {SECTION_MODULES, encode_modules},       {SECTION_COMMUNICATORS, encode_communicators},
    {SECTION_NOTES, encode_notes},
};

void snapshot_profile(struct buffer *chunks, struct view *view, struct stamp stamp)
{
    /* What refers to names, modules and communicators is taken before them, so that they cover it,
     * and is stored after them. */
    struct buffer measured = PAGED_BUFFER, payload = PAGED_BUFFER, rows = PAGED_BUFFER;
    struct threads_taken taken = snapshot_threads(&measured, view);
    encode_files(&rows, view);
    encode_section(&measured, SECTION_IO, &rows);
    if (view->root->functions) {
        encode_functions(&rows, view);
        encode_section(&measured, SECTION_FUNCTIONS, &rows);
    }

    uint64_t wall_now = encode_process(&rows, view, stamp, taken);
    encode_section(&payload, SECTION_PROCESS, &rows);
    for (size_t i = 0; i < LENGTH_OF(tables); i++) {
        tables[i].encode_rows(&rows, view);
        encode_section(&payload, tables[i].kind, &rows);
    }
    buffer_append(&payload, measured.bytes, measured.size);
    payload.failed |= measured.failed;
    buffer_free(&measured);
    buffer_free(&rows);

    chunk_append(chunks,
                 (struct chunk_header){.kind = CHUNK_PROFILE,
                                       .rank = (uint32_t)view->root->process.rank,
                                       .thread = CHUNK_ALL,
                                       .sequence = stamp.sequence,
                                       .first_tick = view->root->clock.origin,
                                       .last_tick = wall_now},
                 &payload);
    buffer_free(&payload);
}
