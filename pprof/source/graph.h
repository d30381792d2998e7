/* The calls or the bases of a program as a graph, and that graph unfolded into a tree. */
#ifndef PPROF_SOURCE_GRAPH_H
#define PPROF_SOURCE_GRAPH_H

#include "pprof/source/program.h"

#define DEEPEST_SOURCE_TREE 500

struct source_arc {
    uint32_t to;
    const struct source_link *link; /* the first, of all between these two */
};

struct source_arcs {
    LIST(struct source_arc) list;
};

struct source_graph {
    struct source_arcs *nodes;
    size_t count;
};

/* Without `all_libraries`, MPI's are the only routines of libraries that calls lead to. */
struct source_graph source_call_graph(const struct program *program, bool inverted,
                                      bool all_libraries);
struct source_graph source_class_graph(const struct program *program, bool inverted);
void source_graph_free(struct source_graph *graph);

/* A node's children follow it once. Elsewhere it has a mark instead. */
struct source_branch {
    uint32_t node;
    size_t depth;
    const struct source_link *link; /* NULL for a root */
    const char *mark;               /* "recursive", "above", "cut" or NULL */
    bool is_unfolded;               /* its children follow */
};

struct source_tree {
    LIST(struct source_branch) branches; /* free() the items */
    bool is_too_deep;
};

struct source_tree_options {
    const char *subtree; /* a pattern for the roots' names, or NULL */
    size_t depth;        /* 0 for all */
    bool inverted;
};

struct source_tree source_call_tree(const struct program *program,
                                    struct source_tree_options options);
struct source_tree source_class_tree(const struct program *program,
                                     struct source_tree_options options);

#endif
