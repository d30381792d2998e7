#include "pprof/source/graph.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/model/timer_names.h"
#include "pprof/util/order.h"

static bool is_mere_mention(const struct source_link *link)
{
    return strcmp(link->kind, "address") == 0 || strcmp(link->kind, "lambda") == 0;
}

/* `positions` has, for each pair of nodes, where their arc is. */
static void add_arc(struct source_graph *graph, struct map *positions,
                    const struct source_link *link, bool inverted)
{
    uint32_t from = inverted ? link->to : link->from, to = inverted ? link->from : link->to;
    struct source_arcs *arcs = &graph->nodes[from];
    uint64_t pair = (uint64_t)from << 32 | to;
    uint32_t known = index_recall(positions, pair);
    if (known == NO_INDEX) {
        index_remember(positions, pair, (uint32_t)arcs->list.count);
        LIST_APPEND(arcs->list, (struct source_arc){to, link});
    } else if (is_mere_mention(arcs->list.items[known].link) && !is_mere_mention(link)) {
        arcs->list.items[known].link = link;
    }
}

/* A virtual call's other targets were added last, and belong next to it. */
static int by_place_of_call(const void *first, const void *second)
{
    const struct source_link *a = ((const struct source_arc *)first)->link;
    const struct source_link *b = ((const struct source_arc *)second)->link;
    if (a->place.line != b->place.line)
        return a->place.line < b->place.line ? -1 : 1;
    if (a->place.column != b->place.column)
        return a->place.column < b->place.column ? -1 : 1;
    return COMPARE(a, b);
}

struct source_graph source_call_graph(const struct program *program, bool inverted,
                                      bool all_libraries)
{
    struct source_graph graph = {allocate(program->routines.count, sizeof *graph.nodes),
                                 program->routines.count};
    struct map positions = {0};
    for (size_t i = 0; i < program->calls.count; i++) {
        const struct source_link *call = program_call(program, i);
        const struct source_routine *callee = program_routine(program, call->to);
        if (all_libraries || !callee->is_of_library || strncmp(callee->name, "MPI_", 4) == 0)
            add_arc(&graph, &positions, call, inverted);
    }
    for (size_t i = 0; !inverted && i < graph.count; i++)
        if (graph.nodes[i].list.count > 1)
            qsort(graph.nodes[i].list.items, graph.nodes[i].list.count, sizeof(struct source_arc),
                  by_place_of_call);
    map_clear(&positions);
    return graph;
}

struct source_graph source_class_graph(const struct program *program, bool inverted)
{
    struct source_graph graph = {allocate(program->classes.count, sizeof *graph.nodes),
                                 program->classes.count};
    struct map positions = {0};
    for (size_t i = 0; i < program->bases.count; i++)
        add_arc(&graph, &positions, program_base(program, i), inverted);
    map_clear(&positions);
    return graph;
}

void source_graph_free(struct source_graph *graph)
{
    for (size_t i = 0; i < graph->count; i++)
        free(graph->nodes[i].list.items);
    free(graph->nodes);
}

struct visit {
    size_t unfolded_at; /* the depth plus 1, or 0 */
    bool is_open, is_reached, has_parent;
};

struct unfolding {
    struct source_graph graph;
    struct source_tree_options options;
    struct visit *visits;
    struct source_tree tree;
};

static void unfold(struct unfolding *unfolding, struct source_branch branch)
{
    const struct source_arcs *arcs = &unfolding->graph.nodes[branch.node];
    struct visit *visit = &unfolding->visits[branch.node];
    size_t level = branch.depth + 1, most = unfolding->options.depth;
    /* Under --depth, a node that is nearer to the root now has more to show. */
    if (visit->is_open)
        branch.mark = "recursive";
    else if (visit->unfolded_at && (!most || visit->unfolded_at <= level))
        branch.mark = "above";
    else if (level == most || level == DEEPEST_SOURCE_TREE)
        branch.mark = "cut";
    branch.mark = arcs->list.count ? branch.mark : NULL;
    unfolding->tree.is_too_deep |= branch.mark && level == DEEPEST_SOURCE_TREE;
    branch.is_unfolded = arcs->list.count && !branch.mark;
    LIST_APPEND(unfolding->tree.branches, branch);
    if (!branch.is_unfolded)
        return;
    visit->unfolded_at = level;
    visit->is_open = true;
    for (size_t i = 0; i < arcs->list.count; i++)
        unfold(unfolding, (struct source_branch){.node = arcs->list.items[i].to,
                                                 .depth = level,
                                                 .link = arcs->list.items[i].link});
    visit->is_open = false;
}

static void add_root(struct unfolding *unfolding, uint32_t root)
{
    unfold(unfolding, (struct source_branch){.node = root});
    LIST(uint32_t) pending = {0};
    LIST_APPEND(pending, root);
    while (pending.count) {
        uint32_t node = pending.items[--pending.count];
        const struct source_arcs *arcs = &unfolding->graph.nodes[node];
        for (size_t i = 0; !unfolding->visits[node].is_reached && i < arcs->list.count; i++)
            LIST_APPEND(pending, arcs->list.items[i].to);
        unfolding->visits[node].is_reached = true;
    }
    free(pending.items);
}

/* With or without parameters, arguments of templates, and what it is a member of. */
static bool is_called(const char *name, const char *pattern)
{
    struct pool pool = {0};
    const char *bare = timer_name_shown(name, NAMES_MERGED, &pool);
    bare = bare == name ? pool_copy(&pool, name, strcspn(name, "<")) : bare;
    bool matches = strcmp(name, pattern) == 0 || fnmatch(pattern, name, 0) == 0;
    for (; bare && !matches; bare = strstr(bare, "::") ? strstr(bare, "::") + 2 : NULL)
        matches = fnmatch(pattern, bare, 0) == 0;
    pool_free(&pool);
    return matches;
}

/* `names` has NULL for a node that cannot be a root. Frees both it and the graph. */
static struct source_tree make_tree(struct source_graph graph, const char **names,
                                    struct source_tree_options options)
{
    struct unfolding unfolding = {
        .graph = graph, .options = options, .visits = allocate(graph.count, sizeof(struct visit))};
    struct visit *visits = unfolding.visits;
    for (size_t node = 0; node < graph.count; node++)
        for (size_t i = 0; i < graph.nodes[node].list.count; i++)
            visits[graph.nodes[node].list.items[i].to].has_parent |=
                graph.nodes[node].list.items[i].to != node;

    const char *first = options.subtree ? options.subtree : options.inverted ? NULL : "main";
    for (uint32_t node = 0; first && node < graph.count; node++)
        if (names[node] &&
            (options.subtree ? is_called(names[node], first) : strcmp(names[node], first) == 0))
            add_root(&unfolding, node);
    /* Then what nothing leads to, and last the cycles that nothing leads to. */
    for (int round = 0; !options.subtree && round < 2; round++)
        for (uint32_t node = 0; node < graph.count; node++)
            if (names[node] && !visits[node].is_reached && (round || !visits[node].has_parent))
                add_root(&unfolding, node);
    free(visits);
    free(names);
    source_graph_free(&unfolding.graph);
    return unfolding.tree;
}

struct source_tree source_call_tree(const struct program *program,
                                    struct source_tree_options options)
{
    struct source_graph graph =
        source_call_graph(program, options.inverted, options.inverted && options.subtree);
    const char **names = allocate(graph.count, sizeof *names);
    for (size_t i = 0; i < graph.count; i++) {
        const struct source_routine *routine = program_routine(program, i);
        if (!routine->is_block && (routine->is_defined || graph.nodes[i].list.count))
            names[i] = routine->name;
    }
    return make_tree(graph, names, options);
}

struct source_tree source_class_tree(const struct program *program,
                                     struct source_tree_options options)
{
    const char **names = allocate(program->classes.count, sizeof *names);
    for (size_t i = 0; i < program->classes.count; i++)
        names[i] = program_class(program, i)->name;
    return make_tree(source_class_graph(program, options.inverted), names, options);
}
