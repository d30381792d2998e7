#include "pprof/convert/native_copy.h"

#include <errno.h>
#include <stdlib.h>

#include "pprof/convert/fields.h"
#include "pprof/pack/pack.h"
#include "pprof/util/folder.h"

static bool is_container(const char *name)
{
    return has_suffix(name, CONTAINER_SUFFIX);
}

bool native_copy_open(struct native_copy *copy, struct study *study, const struct trace *trace)
{
    *copy = (struct native_copy){.study = study};
    if (!output_folder_open(&copy->output, study, is_container))
        return false;
    copy->writer = trace_writer_open(copy->output.draft, study->run.size);
    const struct attributes *facts = &study->run.index.facts;
    for (size_t i = 0; i < facts->pairs.count; i++) {
        const struct attribute *fact = &facts->pairs.items[i];
        if (strcmp(fact->key, "ranks") != 0 && strcmp(fact->key, "profmpi_version") != 0 &&
            strcmp(fact->key, "setting.heap") != 0)
            trace_writer_describe(copy->writer, fact->key, fact->value);
    }
    for (size_t i = 0; i < trace->communicators.count; i++)
        LIST_APPEND(copy->communicators,
                    trace_writer_communicator(copy->writer, &trace->communicators.items[i]));
    return true;
}

/* Its parent has been entered before it. */
static uint32_t copy_node(struct native_copy *copy, struct copied_thread *thread, uint32_t number)
{
    uint32_t *nodes = LIST_RESERVE(thread->nodes, thread->source->node_count);
    if (number == 0 || nodes[number])
        return nodes[number];
    const struct catalog *catalog = &copy->study->run.catalog;
    const struct trace_node *node = &thread->source->nodes[number];
    const struct name *name = catalog_name(catalog, node->name);
    uint32_t copied = trace_writer_name(copy->writer, name->text, name->group);
    if (node->site == NO_INDEX)
        return nodes[number] = thread_writer_node(thread->writer, nodes[node->parent], copied);
    struct site site;
    memcpy(&site, map_key(&catalog->sites, node->site), sizeof site);
    return nodes[number] =
               thread_writer_node_at(thread->writer, nodes[node->parent], copied,
                                     catalog_module_of(catalog, node->site), site.address);
}

static void begin_thread(struct native_copy *copy, struct copied_thread *thread)
{
    const struct trace_thread *source = thread->source;
    uint32_t host = run_host_of(&copy->study->run, source->rank);
    if (!thread->host)
        thread->host = host == NO_INDEX ? "unknown" : study_host(copy->study, host);
    thread->writer =
        trace_writer_thread(copy->writer, source->rank, thread->host, source->number, source->name);
}

void native_copy_event(struct native_copy *copy, struct copied_thread *thread,
                       const struct event *event)
{
    const struct catalog *catalog = &copy->study->run.catalog;
    if (!thread->writer)
        begin_thread(copy, thread);
    struct event own = *event;
    if (own.kind == EVENT_ENTER)
        own.node = copy_node(copy, thread, own.node);
    if (event_is_counter(&own))
        own.counter.counter =
            trace_writer_counter(copy->writer, map_key(&catalog->counters, own.counter.counter),
                                 catalog_counter_flags(catalog, own.counter.counter));
    if (fields_of(&own) & FIELD(COMMUNICATOR) && field_get(&own, FIELD_COMMUNICATOR) >= 0)
        field_set(&own, FIELD_COMMUNICATOR,
                  copy->communicators.items[field_get(&own, FIELD_COMMUNICATOR)]);
    thread_writer_add(thread->writer, &own);
}

void copied_thread_free(struct copied_thread *thread)
{
    free(thread->nodes.items);
}

bool native_copy_close(struct native_copy *copy)
{
    struct study *study = copy->study;
    if (!trace_writer_close(copy->writer))
        copy->output.error = errno;
    pack_quietly(study);
    struct buffer symbols = {0};
    if (buffer_append_file(&symbols, folder_join(study->run.store, SYMBOLS_FILE, &study->pool),
                           SIZE_MAX / 2))
        output_folder_write(&copy->output, SYMBOLS_FILE, &symbols);
    buffer_free(&symbols);
    free(copy->communicators.items);
    return output_folder_close(&copy->output);
}
