/* Rewrites a window or some ranks as a run of our own. */
#include <errno.h>
#include <stdlib.h>

#include "pprof/analysis/reports.h"
#include "pprof/convert/exports.h"
#include "pprof/convert/foreign.h"
#include "pprof/export/output_folder.h"
#include "pprof/trace/writer.h"
#include "pprof/util/folder.h"

struct copy {
    struct excerpt *excerpt;
    struct trace_writer *writer;
    LIST(uint32_t) communicators;
    const struct trace_thread *source;
    struct thread_writer *thread; /* NULL before its first event */
    LIST(uint32_t) nodes;         /* the writer's, or 0 if not yet known */
};

static bool is_container(const char *name)
{
    return has_suffix(name, CONTAINER_SUFFIX);
}

/* Its parent has been entered before it. */
static uint32_t copy_node(struct copy *copy, uint32_t number)
{
    uint32_t *nodes = LIST_RESERVE(copy->nodes, copy->source->node_count);
    if (number == 0 || nodes[number])
        return nodes[number];
    const struct catalog *catalog = &copy->excerpt->study->run.catalog;
    const struct trace_node *node = &copy->source->nodes[number];
    const struct name *name = catalog_name(catalog, node->name);
    uint32_t copied = trace_writer_name(copy->writer, name->text, name->group);
    if (node->site == NO_INDEX)
        return nodes[number] = thread_writer_node(copy->thread, nodes[node->parent], copied);
    struct site site;
    memcpy(&site, map_key(&catalog->sites, node->site), sizeof site);
    return nodes[number] =
               thread_writer_node_at(copy->thread, nodes[node->parent], copied,
                                     catalog_module_of(catalog, node->site), site.address);
}

static void copy_event(void *state, const struct event *original)
{
    struct copy *copy = state;
    const struct trace_thread *source = copy->source;
    if (!copy->thread)
        copy->thread = trace_writer_thread(copy->writer, source->rank,
                                           excerpt_host(copy->excerpt, source->rank),
                                           source->number, source->name);
    struct event event = *original;
    event.time -= copy->excerpt->from;
    if (event.kind == EVENT_ENTER)
        event.node = copy_node(copy, event.node);
    if (event_is_counter(&event))
        event.counter.counter =
            trace_writer_counter(copy->writer, excerpt_text(copy->excerpt, &event), event.variety,
                                 event.kind == EVENT_COUNT);
    if (fields_of(&event) & FIELD(COMMUNICATOR) && field_get(&event, FIELD_COMMUNICATOR) >= 0)
        field_set(&event, FIELD_COMMUNICATOR,
                  copy->communicators.items[field_get(&event, FIELD_COMMUNICATOR)]);
    thread_writer_add(copy->thread, &event);
}

static trace_time within(const struct excerpt *excerpt, trace_time time)
{
    return time < excerpt->from ? 0 : (time < excerpt->to ? time : excerpt->to) - excerpt->from;
}

static void copy_spans(struct copy *copy)
{
    struct excerpt *excerpt = copy->excerpt;
    struct run *run = &excerpt->study->run;
    const char *origin = run_fact(run, FACT_CONVERTED_FROM);
    for (size_t i = 0; i < excerpt->trace.processes.count; i++) {
        const struct trace_process *process = &excerpt->trace.processes.items[i];
        if (!study_selects(excerpt->study, process->rank))
            continue;
        trace_writer_span(copy->writer, process->rank, within(excerpt, process->span_start),
                          within(excerpt, process->span_end));
        const struct profile *profile =
            origin && strcmp(origin, "Paraver") == 0 && !excerpt->is_window
                ? run_read(run, run_member(run, process->rank))
                : NULL;
        if (profile)
            trace_writer_useful(
                copy->writer, process->rank,
                (trace_time)(profile->process.span_ticks - profile->process.span_mpi_ticks));
    }
}

static void copy_facts(struct copy *copy)
{
    const struct excerpt *excerpt = copy->excerpt;
    struct study *study = excerpt->study;
    const struct attributes *facts = &study->run.index.facts;
    for (size_t i = 0; i < facts->pairs.count; i++) {
        const struct attribute *fact = &facts->pairs.items[i];
        if (strcmp(fact->key, "ranks") != 0 && strcmp(fact->key, "profmpi_version") != 0 &&
            strcmp(fact->key, "setting.heap") != 0)
            trace_writer_describe(copy->writer, fact->key, fact->value);
    }
    trace_writer_describe(copy->writer, "excerpt_of", study->run.name);
    if (excerpt->is_window)
        trace_writer_describe(copy->writer, "excerpt_window_s",
                              pool_printf(&study->pool, "%.9f %.9f", 1e-9 * (double)excerpt->from,
                                          1e-9 * (double)excerpt->to));
    if (study->query->ranks.ranges.count)
        trace_writer_describe(copy->writer, FACT_EXCERPT_RANKS,
                              rank_set_text(&study->query->ranks, SIZE_MAX, &study->pool));
}

static void copy_symbols(struct study *study, struct output_folder *output)
{
    struct buffer symbols = {0};
    if (buffer_append_file(&symbols, folder_join(study->run.store, SYMBOLS_FILE, &study->pool),
                           SIZE_MAX / 2))
        output_folder_write(output, SYMBOLS_FILE, &symbols);
    buffer_free(&symbols);
}

bool export_native(struct excerpt *excerpt)
{
    struct study *study = excerpt->study;
    struct output_folder output;
    if (!output_folder_open(&output, study, is_container))
        return false;
    struct copy copy = {.excerpt = excerpt,
                        .writer = trace_writer_open(output.draft, study->run.size)};
    copy_facts(&copy);
    copy_spans(&copy);
    for (size_t i = 0; i < excerpt->trace.communicators.count; i++)
        LIST_APPEND(copy.communicators,
                    trace_writer_communicator(copy.writer, &excerpt->trace.communicators.items[i]));
    for (size_t i = 0; i < excerpt->threads.count; i++) {
        copy.source = excerpt_thread(excerpt, i);
        copy.thread = NULL;
        memset(LIST_RESERVE(copy.nodes, copy.source->node_count), 0,
               copy.source->node_count * sizeof *copy.nodes.items);
        excerpt_play(excerpt, i, false, copy_event, &copy);
    }
    if (!trace_writer_close(copy.writer))
        output.error = errno;
    pack_quietly(study);
    copy_symbols(study, &output);
    free(copy.communicators.items);
    free(copy.nodes.items);
    return output_folder_close(&output);
}
