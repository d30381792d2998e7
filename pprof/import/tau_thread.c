#include "pprof/import/tau_thread.h"

#include <stdlib.h>

#include "pprof/import/tau_text.h"
#include "pprof/import/tau_xml.h"

static bool load(const struct tau_part *part, struct tau_storage *storage, struct span *text,
                 struct messages *messages)
{
    const char *problem = tau_load(part, SIZE_MAX, storage, text);
    if (problem)
        messages_add(messages, SEVERITY_DAMAGE, "cannot read %s: %s", part->path, problem);
    return !problem;
}

static void read_texts(struct tau_thread *thread, const struct tau_source *source,
                       const struct tau_part *parts, size_t count, struct messages *messages)
{
    const struct tau_metric *metrics = source->metrics.items;
    struct span text;
    if (parts[0].metric != metrics[0].id) {
        messages_add(messages, SEVERITY_DAMAGE, "%s has no counterpart for %s; it is left out",
                     parts[0].path, metrics[0].name);
        return;
    }
    if (load(&parts[0], &thread->storage, &text, messages))
        tau_text_parse(&thread->table, text, &metrics[0], parts[0].path, messages);

    size_t next = 1;
    for (size_t column = 1; column < source->metrics.count; column++) {
        /* "profile.00.0.0" has the place of "profile.0.0.0". */
        while (next < count && tau_column_of(source, parts[next].metric) < column)
            next++;
        tau_table_reset(&thread->other, 1);
        if (next == count || parts[next].metric != metrics[column].id)
            messages_add(messages, SEVERITY_DAMAGE,
                         "%s has no counterpart for %s; lost: its values", parts[0].path,
                         metrics[column].name);
        else if (load(&parts[next], &thread->other_storage, &text, messages))
            tau_text_parse(&thread->other, text, &metrics[column], parts[next].path, messages);
        size_t joined = tau_table_join(&thread->table, column, &thread->other);
        thread->lacks[column] = joined == 0;
        if (joined && joined < thread->table.rows.count)
            messages_add(messages, SEVERITY_DAMAGE,
                         "%s lacks timers; their values of %s count as 0", parts[next].path,
                         metrics[column].name);
    }
}

/* Snapshots add up as the job goes on, so the last one has everything. */
static void read_elements(struct tau_thread *thread, const struct tau_source *source,
                          const struct tau_part *parts, size_t count, struct messages *messages)
{
    struct tau_xml_target target = {source, &thread->definitions, NULL, NULL, messages};
    struct span text, metadata = span_of("");
    tau_definitions_clear(&thread->definitions);
    for (size_t i = 0; i < count; i++) {
        if (parts[i].kind == TAU_XML_THREAD && span_size(metadata) == 0)
            load(&parts[i], &thread->storage, &metadata, messages);
        if (parts[i].kind == TAU_XML_DEFINITIONS &&
            load(&parts[i], &thread->other_storage, &text, messages))
            tau_xml_parse(&target, &parts[i], thread->other_storage.bytes, span_size(text));
    }
    bool found = false;
    target.table = &thread->other;
    for (size_t i = count; i-- > 0;) {
        if (parts[i].kind != TAU_XML_PROFILE)
            continue;
        found = true;
        tau_table_reset(&thread->other, source->metrics.count);
        bool whole =
            load(&parts[i], &thread->other_storage, &text, messages) &&
            tau_xml_parse(&target, &parts[i], thread->other_storage.bytes, span_size(text));
        if (thread->other.rows.count > thread->table.rows.count) {
            struct tau_table fuller = thread->other;
            thread->other = thread->table;
            thread->table = fuller;
        }
        if (whole)
            break;
    }
    if (!found)
        messages_add(messages, SEVERITY_DAMAGE, "%s is incomplete; lost: node %d, thread %u",
                     parts[0].path, parts[0].place.node, parts[0].place.thread);
    thread->table.metadata = metadata;
}

bool tau_thread_read(struct tau_thread *thread, const struct tau_source *source,
                     const struct tau_part *parts, size_t count, struct messages *messages)
{
    tau_table_reset(&thread->table, source->metrics.count);
    if (parts[0].kind == TAU_TEXT)
        read_texts(thread, source, parts, count, messages);
    else
        read_elements(thread, source, parts, count, messages);
    return thread->table.rows.count > 0 || thread->table.events.count > 0;
}

void tau_thread_free(struct tau_thread *thread)
{
    tau_table_free(&thread->table);
    tau_table_free(&thread->other);
    free(thread->storage.bytes);
    free(thread->other_storage.bytes);
    tau_definitions_clear(&thread->definitions);
}
