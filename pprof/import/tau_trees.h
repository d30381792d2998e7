/* Arranges one thread's rows as two trees: the timers' totals, and the call paths. */
#ifndef PPROF_IMPORT_TAU_TREES_H
#define PPROF_IMPORT_TAU_TREES_H

#include "pprof/import/tau_names.h"
#include "pprof/import/tau_table.h"

#define TAU_DEPTH_LIMIT 65536

struct tau_node {
    uint32_t parent, name;
    uint64_t calls, child_calls;
    bool assumed; /* no row gave its values */
};

/* All zeros is empty. Node 0 is the root. */
struct tau_tree {
    size_t width;
    LIST(struct tau_node) nodes;
    LIST(struct tau_amount) amounts; /* `width` for each node */
};

static inline struct tau_amount *tau_amounts(const struct tau_tree *tree, size_t node)
{
    return &tree->amounts.items[node * tree->width];
}

struct tau_link {
    uint64_t child_calls; /* of the rows that extend its path */
    uint32_t callers;     /* how many rows end in the path that this node spells */
    uint32_t caller;      /* one of them */
    uint32_t number;      /* among the paths, plus 1 */
};

/* All zeros at first; kept from one thread to the next. */
struct tau_trees {
    struct tau_tree totals; /* every timer is a child of the root */
    struct tau_tree paths;
    size_t paths_too_deep;

    LIST(uint32_t) path_rows;
    LIST(uint32_t) steps;
    struct tau_tree written;     /* the paths as TAU wrote them, in no order */
    struct tau_tree unplaced;    /* numbered like the totals: what no path accounts for */
    struct map children;         /* a parent and a name, numbered like the written nodes from 2 */
    LIST(struct tau_link) links; /* numbered like the written nodes */
};

/* In both trees a node comes after its parent. */
void tau_trees_build(struct tau_trees *trees, const struct tau_table *table,
                     struct tau_names *names);
void tau_trees_free(struct tau_trees *trees);

#endif
