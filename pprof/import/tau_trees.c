/* TAU cuts a path that is longer than TAU_CALLPATH_DEPTH down to its last timers. Such a path is
 * joined to the row that leads to its start if there is only one, which is exact. Otherwise it
 * hangs below "...", since nothing says how its time divides among the callers. */
#include "pprof/import/tau_trees.h"

#include <stdlib.h>

#include "lib/format/format.h"
#include "pprof/model/group_list.h"
#include "pprof/model/tree.h"

#define ROOT 0
#define UNKNOWN_CALLERS 1
#define FIRST_CHILD 2
#define BEING_PLACED UINT32_MAX
#define MOST_ARROWS_IN_A_NAME 4

static uint32_t add_node(struct tau_tree *tree, uint32_t parent, uint32_t name)
{
    LIST_APPEND(tree->nodes, (struct tau_node){parent, name, .assumed = true});
    for (size_t i = 0; i < tree->width; i++)
        LIST_APPEND(tree->amounts, (struct tau_amount){0});
    return (uint32_t)tree->nodes.count - 1;
}

static void start_tree(struct tau_tree *tree, size_t width)
{
    tree->width = width;
    tree->nodes.count = tree->amounts.count = 0;
    add_node(tree, ROOT, TAU_NAME_ROOT);
}

static void add_values(struct tau_tree *tree, uint32_t node, uint64_t calls, uint64_t child_calls,
                       const struct tau_amount *amounts)
{
    tree->nodes.items[node].calls += calls;
    tree->nodes.items[node].child_calls += child_calls;
    tree->nodes.items[node].assumed = false;
    for (size_t i = 0; i < tree->width; i++) {
        add_count(&tau_amounts(tree, node)[i].exclusive, amounts[i].exclusive);
        add_count(&tau_amounts(tree, node)[i].inclusive, amounts[i].inclusive);
    }
}

static void add_row(struct tau_tree *tree, uint32_t node, const struct tau_table *table, size_t row)
{
    add_values(tree, node, table->rows.items[row].calls, table->rows.items[row].child_calls,
               &table->amounts.items[row * table->width]);
}

static void copy_values(struct tau_tree *tree, uint32_t node, const struct tau_tree *from,
                        size_t index)
{
    const struct tau_node *source = &from->nodes.items[index];
    if (!source->assumed)
        add_values(tree, node, source->calls, source->child_calls, tau_amounts(from, index));
}

static uint32_t total_for(struct tau_trees *trees, struct tau_names *names, uint32_t name)
{
    uint32_t *total = &tau_name(names, name)->total;
    if (!*total && name != TAU_NAME_ROOT)
        *total = add_node(&trees->totals, ROOT, name);
    return *total;
}

static void add_total(struct tau_trees *trees, const struct tau_table *table, size_t row,
                      struct tau_names *names)
{
    uint32_t name = tau_names_add(names, table->rows.items[row].name);
    tau_names_set_groups(names, name, table->rows.items[row].groups);
    add_row(&trees->totals, total_for(trees, names, name), table, row);
}

static bool is_timer(struct tau_names *names, struct span text)
{
    uint32_t name = tau_names_find(names, text);
    return name == TAU_NAME_ROOT || (name != NO_INDEX && tau_name(names, name)->total);
}

/* A timer's own name may hold an arrow, and other writers than TAU may not mark their paths. */
static bool is_path(const struct tau_row *row, struct tau_names *names)
{
    struct span rest = row->name;
    if (tau_groups_have(row->groups, "TAU_CALLPATH") ||
        tau_groups_have(row->groups, "TAU_CALLSITE"))
        return true;
    return is_timer(names, tau_take_caller(&rest));
}

static void add_totals(struct tau_trees *trees, const struct tau_table *table,
                       struct tau_names *names)
{
    trees->path_rows.count = 0;
    for (uint32_t row = 0; row < table->rows.count; row++) {
        struct span rest = table->rows.items[row].name;
        tau_take_caller(&rest);
        if (span_size(rest))
            LIST_APPEND(trees->path_rows, row);
        else
            add_total(trees, table, row, names);
    }
    size_t kept = 0;
    for (size_t i = 0; i < trees->path_rows.count; i++) {
        uint32_t row = trees->path_rows.items[i];
        if (is_path(&table->rows.items[row], names))
            trees->path_rows.items[kept++] = row;
        else
            add_total(trees, table, row, names);
    }
    trees->path_rows.count = kept;
}

static uint32_t take_step(struct span *path, struct tau_names *names)
{
    struct span step = tau_take_caller(path), rest = *path;
    uint32_t name = tau_names_find(names, step);
    if (name != NO_INDEX)
        return name;
    for (size_t i = 0; i < MOST_ARROWS_IN_A_NAME && span_size(rest); i++) {
        struct span longer = {step.at, tau_take_caller(&rest).end};
        if (is_timer(names, longer)) {
            *path = rest;
            return tau_names_find(names, longer);
        }
    }
    return tau_names_add(names, step);
}

static uint32_t child_of(struct tau_trees *trees, uint32_t parent, uint32_t name)
{
    const uint32_t key[] = {parent, name};
    uint32_t child = FIRST_CHILD + map_index(&trees->children, key, sizeof key);
    return child < trees->written.nodes.count ? child : add_node(&trees->written, parent, name);
}

/* For a file that has paths alone. Under recursion, inclusive values count once. */
static void add_path_to_total(struct tau_trees *trees, const struct tau_table *table, size_t row,
                              struct tau_names *names)
{
    uint32_t name = trees->steps.items[trees->steps.count - 1];
    uint32_t total = total_for(trees, names, name);
    bool recursive = false;
    for (size_t i = 0; i + 1 < trees->steps.count; i++)
        recursive |= trees->steps.items[i] == name;
    add_row(&trees->totals, total, table, row);
    for (size_t i = 0; recursive && i < table->width; i++)
        add_count(&tau_amounts(&trees->totals, total)[i].inclusive,
                  -table->amounts.items[row * table->width + i].inclusive);
}

static void subtract_row(struct tau_tree *tree, uint32_t node, const struct tau_table *table,
                         size_t row)
{
    struct tau_node *rest = &tree->nodes.items[node];
    const struct tau_row *part = &table->rows.items[row];
    rest->calls -= part->calls < rest->calls ? part->calls : rest->calls;
    rest->child_calls -=
        part->child_calls < rest->child_calls ? part->child_calls : rest->child_calls;
    for (size_t i = 0; i < tree->width; i++) {
        const struct tau_amount *amount = &table->amounts.items[row * table->width + i];
        add_count(&tau_amounts(tree, node)[i].exclusive, -amount->exclusive);
        add_count(&tau_amounts(tree, node)[i].inclusive, -amount->inclusive);
    }
}

static void add_path(struct tau_trees *trees, const struct tau_table *table, size_t row,
                     struct tau_names *names, bool makes_totals)
{
    trees->steps.count = 0;
    for (struct span rest = table->rows.items[row].name; span_size(rest);) {
        if (trees->steps.count == TAU_DEPTH_LIMIT) {
            trees->paths_too_deep++;
            return;
        }
        uint32_t name = take_step(&rest, names);
        LIST_APPEND(trees->steps, name);
    }
    const uint32_t *steps = trees->steps.items;
    bool from_root = steps[0] == TAU_NAME_ROOT;
    uint32_t node = from_root ? ROOT : UNKNOWN_CALLERS, name = steps[trees->steps.count - 1];
    for (size_t i = from_root; i < trees->steps.count; i++)
        node = child_of(trees, node, steps[i]);
    add_row(&trees->written, node, table, row);
    tau_names_set_groups(names, name, table->rows.items[row].groups);
    if (makes_totals)
        add_path_to_total(trees, table, row, names);
    else
        subtract_row(&trees->unplaced, tau_name(names, name)->total, table, row);
}

/* Calls that no path accounts for were made at the top, or their paths were not recorded. */
static void add_unplaced(struct tau_trees *trees, const struct tau_names *names)
{
    const struct tau_tree *unplaced = &trees->unplaced;
    const struct tau_node *root = &trees->totals.nodes.items[ROOT];
    bool has_paths = trees->path_rows.count > 0;
    uint64_t calls = 0;
    for (size_t i = 1; i < unplaced->nodes.count; i++)
        if (!tau_name(names, unplaced->nodes.items[i].name)->repeats_time)
            calls += unplaced->nodes.items[i].calls;
    bool at_top = root->assumed ? has_paths : !has_paths && calls == root->child_calls;

    for (size_t i = 1; i < unplaced->nodes.count; i++) {
        uint32_t name = unplaced->nodes.items[i].name;
        if (unplaced->nodes.items[i].calls == 0 || tau_name(names, name)->repeats_time)
            continue;
        uint32_t node = has_paths ? child_of(trees, UNKNOWN_CALLERS, name)
                                  : add_node(&trees->written, UNKNOWN_CALLERS, name);
        copy_values(&trees->written, node, unplaced, i);
        if (at_top)
            trees->written.nodes.items[node].parent = ROOT;
    }
}

/* The node that spells the row's path without its first timer, or NO_INDEX. */
static uint32_t node_for_tail(struct tau_trees *trees, uint32_t row)
{
    const struct tau_node *nodes = trees->written.nodes.items;
    trees->steps.count = 0;
    uint32_t at = row;
    for (; at >= FIRST_CHILD; at = nodes[at].parent)
        LIST_APPEND(trees->steps, nodes[at].name);
    size_t left = trees->steps.count - (at == UNKNOWN_CALLERS);
    for (at = left ? UNKNOWN_CALLERS : NO_INDEX; left-- > 0 && at != NO_INDEX;) {
        const uint32_t key[] = {at, trees->steps.items[left]};
        at = map_find(&trees->children, key, sizeof key);
        at += at == NO_INDEX ? 0 : FIRST_CHILD;
    }
    return at;
}

/* A row that made too few calls is not the only caller: another has been lost, or is longer. The
 * rows below a phase are all that ran in it, so their calls prove nothing. */
static void reject_false_callers(struct tau_trees *trees, const struct tau_names *names)
{
    const struct tau_node *nodes = trees->written.nodes.items;
    struct tau_link *links = trees->links.items;
    for (size_t i = FIRST_CHILD; i < trees->written.nodes.count; i++)
        if (!tau_name(names, nodes[i].name)->repeats_time)
            links[nodes[i].parent].child_calls += nodes[i].calls;
    for (size_t i = FIRST_CHILD; i < trees->written.nodes.count; i++) {
        if (links[i].callers != 1 || links[i].child_calls <= nodes[links[i].caller].child_calls)
            continue;
        const char *groups = tau_name(names, nodes[i].name)->groups;
        if (!groups || !groups_have(groups, GROUP_PHASE))
            links[i].callers = 0;
    }
}

static void count_callers(struct tau_trees *trees)
{
    const struct tau_tree *written = &trees->written;
    bool some_are_cut = false;
    for (size_t i = FIRST_CHILD; i < written->nodes.count; i++)
        some_are_cut |= written->nodes.items[i].parent == UNKNOWN_CALLERS;
    for (uint32_t i = FIRST_CHILD; some_are_cut && i < written->nodes.count; i++) {
        uint32_t tail = written->nodes.items[i].assumed ? NO_INDEX : node_for_tail(trees, i);
        if (tail != NO_INDEX) {
            trees->links.items[tail].callers++;
            trees->links.items[tail].caller = i;
        }
    }
}

static uint32_t true_parent(const struct tau_trees *trees, uint32_t node)
{
    const struct tau_node *nodes = trees->written.nodes.items;
    uint32_t parent = nodes[node].parent;
    bool joins =
        !nodes[node].assumed && nodes[parent].assumed && trees->links.items[parent].callers == 1;
    return joins ? trees->links.items[parent].caller : parent;
}

static void place(struct tau_trees *trees, uint32_t node, uint32_t parent)
{
    uint32_t placed = add_node(&trees->paths, trees->links.items[parent].number - 1,
                               trees->written.nodes.items[node].name);
    copy_values(&trees->paths, placed, &trees->written, node);
    trees->links.items[node].number = placed + 1;
}

static void place_with_ancestors(struct tau_trees *trees, uint32_t node)
{
    struct tau_link *links = trees->links.items;
    trees->steps.count = 0;
    for (; !links[node].number; node = true_parent(trees, node)) {
        links[node].number = BEING_PLACED;
        LIST_APPEND(trees->steps, node);
    }
    /* Rows can lead round in a circle if the one that entered it is lost. */
    if (links[node].number == BEING_PLACED) {
        node = UNKNOWN_CALLERS;
        if (!links[node].number)
            place(trees, node, ROOT);
    }
    while (trees->steps.count > 0) {
        uint32_t child = trees->steps.items[--trees->steps.count];
        place(trees, child, node);
        node = child;
    }
}

/* An assumed node includes at least its largest child, and all that is exclusive below it. */
static void estimate_assumed(struct tau_tree *tree, const struct tau_names *names)
{
    int64_t *below = allocate(tree->nodes.count, sizeof *below);
    for (size_t metric = 0; metric < tree->width; metric++) {
        memset(below, 0, tree->nodes.count * sizeof *below);
        for (size_t i = tree->nodes.count; i-- > 0;) {
            const struct tau_node *node = &tree->nodes.items[i];
            struct tau_amount *amount = &tau_amounts(tree, i)[metric];
            if (node->assumed && below[i] > amount->inclusive)
                amount->inclusive = below[i];
            struct tau_amount *above = &tau_amounts(tree, node->parent)[metric];
            if (tree->nodes.items[node->parent].assumed && amount->inclusive > above->inclusive)
                above->inclusive = amount->inclusive;
            add_count(&below[node->parent], below[i]);
            if (!tau_name(names, node->name)->repeats_time)
                add_count(&below[node->parent], amount->exclusive);
        }
    }
    free(below);
}

static void clear_links(struct tau_trees *trees, size_t count)
{
    memset(LIST_RESERVE(trees->links, count), 0, count * sizeof *trees->links.items);
    trees->links.items[ROOT].number = 1;
}

void tau_trees_build(struct tau_trees *trees, const struct tau_table *table,
                     struct tau_names *names)
{
    struct tau_tree *totals = &trees->totals;
    start_tree(totals, table->width);
    start_tree(&trees->paths, table->width);
    start_tree(&trees->unplaced, table->width);
    start_tree(&trees->written, table->width);
    add_node(&trees->written, ROOT, TAU_NAME_UNKNOWN_CALLERS);
    map_clear(&trees->children);
    trees->paths_too_deep = 0;

    add_totals(trees, table, names);
    for (size_t i = 1; i < totals->nodes.count; i++)
        copy_values(&trees->unplaced, add_node(&trees->unplaced, ROOT, totals->nodes.items[i].name),
                    totals, i);
    bool makes_totals = totals->nodes.count == 1;
    for (size_t i = 0; i < trees->path_rows.count; i++)
        add_path(trees, table, trees->path_rows.items[i], names, makes_totals);
    clear_links(trees, trees->written.nodes.count + totals->nodes.count);
    count_callers(trees);
    reject_false_callers(trees, names);
    add_unplaced(trees, names);

    copy_values(&trees->paths, ROOT, totals, ROOT);
    for (uint32_t i = FIRST_CHILD; i < trees->written.nodes.count; i++)
        if (!trees->written.nodes.items[i].assumed)
            place_with_ancestors(trees, i);
    estimate_assumed(&trees->paths, names);
    if (totals->nodes.items[ROOT].assumed)
        estimate_assumed(totals, names);
    for (size_t i = 1; i < totals->nodes.count; i++)
        tau_name(names, totals->nodes.items[i].name)->total = 0;
}

void tau_trees_free(struct tau_trees *trees)
{
    struct tau_tree *all[] = {&trees->totals, &trees->paths, &trees->written, &trees->unplaced};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        free(all[i]->nodes.items);
        free(all[i]->amounts.items);
    }
    free(trees->path_rows.items);
    free(trees->steps.items);
    free(trees->links.items);
    map_clear(&trees->children);
}
