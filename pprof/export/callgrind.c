/* The Callgrind format, version 1: each timer's own cost, and that of each timer that it calls. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/version.h"
#include "pprof/export/exports.h"
#include "pprof/export/labels.h"
#include "pprof/export/output_file.h"
#include "pprof/util/order.h"

/* Both are labels. */
struct arc {
    uint32_t caller;
    uint32_t callee; /* NO_INDEX for the caller's own cost */
};

struct graph {
    struct study *study;
    struct output_file output;
    struct labels labels;
    struct map arcs; /* numbered like the tallies */
    struct tallies tallies;
    LIST(size_t) counters;
    LIST(bool) spelt; /* a label's text is written once, and after that its number stands for it */
    struct map groups;
    uint64_t totals[1 + COUNTER_LIMIT];
};

static void add_to_arc(struct graph *graph, struct arc arc, const struct call_tree *tree,
                       uint32_t branch, unsigned parts)
{
    tallies_add_row(&graph->tallies, map_index(&graph->arcs, &arc, sizeof arc), &tree->tallies,
                    branch, parts);
}

/* Readers add up the calls into a function for its inclusive cost, so a recursive one has none. */
static void add_tree(struct graph *graph, const struct call_tree *tree)
{
    for (uint32_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = call_tree_branch(tree, i);
        uint32_t label = label_of(&graph->labels, branch->name);
        add_to_arc(graph, (struct arc){label, NO_INDEX}, tree, i, TALLY_EXCLUSIVE);
        if (branch->parent == NO_INDEX)
            continue;
        uint32_t caller = label_of(&graph->labels, call_tree_branch(tree, branch->parent)->name);
        bool counts =
            tree->flat_parts.items[i] & TALLY_INCLUSIVE || call_tree_is_gap(tree, graph->study, i);
        add_to_arc(graph, (struct arc){caller, label}, tree, i, counts ? TALLY_INCLUSIVE : 0);
    }
}

/* An event is a letter, and then letters and digits. */
static const char *event_for(const char *counter, struct map *taken, struct pool *pool)
{
    char *event = pool_printf(pool, "%s%s", isalpha((unsigned char)*counter) ? "" : "C", counter);
    for (char *at = event; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    for (size_t count = taken->count; map_index(taken, event, strlen(event)) < count;)
        event = pool_printf(pool, "%s_", event);
    return event;
}

static void write_events(struct graph *graph)
{
    struct study *study = graph->study;
    const struct catalog *catalog = &study->run.catalog;
    struct buffer *out = &graph->output.text;
    struct map events = {0};
    buffer_printf(out, "event: %s : Time in nanoseconds\n", event_for("ns", &events, &study->pool));
    for (size_t i = 0; i < catalog->counters.count && i < COUNTER_LIMIT; i++) {
        if (!study->survey.counter_moved[i])
            continue;
        LIST_APPEND(graph->counters, i);
        const char *name = map_key(&catalog->counters, i);
        unsigned flags = catalog_counter_flags(catalog, i);
        buffer_printf(out, "event: %s : ", event_for(name, &events, &study->pool));
        label_append(out, name);
        buffer_printf(out, "%s%s\n", flags & COUNTER_NANOSECONDS ? " in nanoseconds" : "",
                      flags & COUNTER_ESTIMATED ? " (estimate)" : "");
    }
    buffer_append_text(out, "events:");
    for (size_t i = 0; i < events.count; i++)
        buffer_printf(out, " %s", (const char *)map_key(&events, i));
    buffer_append_text(out, "\n");
    map_clear(&events);
}

static void write_header(struct graph *graph)
{
    struct study *study = graph->study;
    struct buffer *out = &graph->output.text;
    const char *command = run_fact(&study->run, "command");
    buffer_append_text(out, "# callgrind format\nversion: 1\n"
                            "creator: profmpi " PROFMPI_VERSION "\ncmd: ");
    label_append(out, command ? command : study->run.name);
    buffer_printf(out, "\ndesc: Sum of: %s\npositions: line\n",
                  rank_set_phrase(&study_survey(study)->ranks, &study->pool));
    write_events(graph);
    buffer_append_text(out, "\nfl=(1) ???\n");
}

/* A timer's groups stand for the binary, by which KCachegrind can group its list. */
static void write_function(struct graph *graph, const char *role, uint32_t label)
{
    struct buffer *out = &graph->output.text;
    const char *group = study_name(graph->study, graph->labels.names.items[label])->group;
    size_t known = graph->groups.count;
    buffer_printf(out, "%sob=(%u)", role, map_index(&graph->groups, group, strlen(group)) + 1);
    if (graph->groups.count > known) {
        buffer_append_text(out, " ");
        label_append(out, group);
    }
    bool *spelt = &LIST_RESERVE(graph->spelt, (size_t)label + 1)[label];
    buffer_printf(out, "\n%sfn=(%u)%s%s\n", role, label + 1, *spelt ? "" : " ",
                  *spelt ? "" : label_text(&graph->labels, label));
    *spelt = true;
}

static void write_arc(struct graph *graph, uint32_t row)
{
    struct buffer *out = &graph->output.text;
    const struct arc *arc = map_key(&graph->arcs, row);
    const struct tally *tally = &graph->tallies.rows.items[row];
    bool own = arc->callee == NO_INDEX;
    if (!own) {
        write_function(graph, "c", arc->callee);
        /* With no calls, readers would take the cost for the caller's own. */
        buffer_printf(out, "calls=%" PRIu64 " 0\n", tally->calls ? tally->calls : 1);
    }
    buffer_append_text(out, "0");
    for (size_t i = 0; i <= graph->counters.count; i++) {
        uint64_t cost = whole_cost((own ? tally->exclusive_s : tally->inclusive_s) * 1e9);
        if (i > 0) {
            struct counter_sum sum =
                tallies_counter(&graph->tallies, row, graph->counters.items[i - 1]);
            int64_t count = own ? sum.exclusive : sum.inclusive;
            cost = count > 0 ? (uint64_t)count : 0;
        }
        graph->totals[i] += own ? cost : 0;
        buffer_printf(out, " %" PRIu64, cost);
    }
    buffer_append_text(out, "\n");
    output_file_drain(&graph->output);
}

/* A caller's own cost was added before any of its calls, and so stays first. */
static int by_caller(const void *first, const void *second, void *arcs)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    uint32_t caller_a = ((const struct arc *)map_key(arcs, a))->caller;
    uint32_t caller_b = ((const struct arc *)map_key(arcs, b))->caller;
    return caller_a != caller_b ? COMPARE(caller_a, caller_b) : COMPARE(a, b);
}

static void write_graph(struct graph *graph)
{
    struct buffer *out = &graph->output.text;
    uint32_t *rows = graph->tallies.used.items;
    if (rows)
        qsort_r(rows, graph->tallies.used.count, sizeof *rows, by_caller, &graph->arcs);
    for (size_t i = 0; rows && i < graph->tallies.used.count; i++) {
        const struct arc *arc = map_key(&graph->arcs, rows[i]);
        if (arc->callee == NO_INDEX) {
            buffer_append_text(out, "\n");
            write_function(graph, "", arc->caller);
        }
        write_arc(graph, rows[i]);
    }
    buffer_append_text(out, "\ntotals:");
    for (size_t i = 0; i <= graph->counters.count; i++)
        buffer_printf(out, " %" PRIu64, graph->totals[i]);
    buffer_append_text(out, "\n");
}

bool export_callgrind(struct study *study)
{
    struct graph graph = {.study = study, .labels.study = study};
    if (!output_file_open(&graph.output, study))
        return false;
    struct call_tree tree = {0};
    call_tree_add_all(&tree, study, true);
    add_tree(&graph, &tree);
    call_tree_free(&tree);

    write_header(&graph);
    write_graph(&graph);
    labels_free(&graph.labels);
    map_clear(&graph.arcs);
    map_clear(&graph.groups);
    tallies_free(&graph.tallies);
    free(graph.counters.items);
    free(graph.spelt.items);
    return output_file_close(&graph.output);
}
