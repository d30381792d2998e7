#include "lib/image/tree_copy.h"

static bool add_node(struct tree_copy *tree, struct view *view, const struct node *address)
{
    const struct node *node = VIEW(view, address);
    const struct node *parent = node ? VIEW(view, node->parent) : NULL;
    uint32_t parent_number = parent ? parent->number : 0;
    if (!node || (tree->count > 0 && parent_number >= tree->count))
        return false;
    struct node_copy *copy = buffer_extend(&tree->memory, sizeof *copy);
    if (!copy)
        return false;
    tree->nodes = (struct node_copy *)tree->memory.bytes;
    *copy = (struct node_copy){.address = address,
                               .node = node,
                               .parent = tree->count ? parent_number : 0,
                               .calls = LOAD(node->calls),
                               .ticks = LOAD(node->ticks)};
    copy->in_mpi = node->kind == NODE_MPI || tree->nodes[copy->parent].in_mpi;
    tree->count++;
    return true;
}

bool tree_copy_take(struct tree_copy *tree, struct view *view, const struct thread *thread)
{
    /* Compared, not followed: the thread may be in a node that is newer than the count. */
    const struct node *current = LOAD(thread->current);
    uint32_t count = thread->node_count;
    buffer_clear(&tree->memory);
    tree->count = 0;
    tree->open_plus_one = current ? 1 : 0;
    for (const struct node *address = thread->root;
         tree->count < count && add_node(tree, view, address);
         address = tree->nodes[tree->count - 1].node->next)
        if (address == current)
            tree->open_plus_one = tree->count;
    return tree->count > 0 && !tree->memory.failed;
}

/* An open timer has run at least as long as its children are known to have. */
uint64_t tree_copy_earliest_now(struct tree_copy *tree, const struct view *view, uint64_t now)
{
    uint64_t origin = view->root->clock.origin;
    for (uint32_t i = tree->count; i-- > 0;) {
        const struct node_copy *copy = &tree->nodes[i];
        bool open = ticks_are_open(copy->ticks, origin);
        if (open && copy->children_ticks - copy->ticks > now)
            now = copy->children_ticks - copy->ticks;
        if (i > 0)
            tree->nodes[copy->parent].children_ticks +=
                open ? copy->children_ticks : ticks_settled(copy->ticks, origin, 0);
    }
    return now;
}

void tree_copy_settle(struct tree_copy *tree, const struct view *view, const struct thread *thread,
                      uint64_t now)
{
    uint64_t idle_since = LOAD(thread->idle_since);
    /* Children come after their parents. A running thread's may have been read later, too. */
    for (uint32_t i = tree->count; i-- > 0;) {
        struct node_copy *copy = &tree->nodes[i];
        copy->ticks = ticks_settled(copy->ticks, view->root->clock.origin,
                                    idle_since && idle_since < now && i > 0 ? idle_since : now);
        if (copy->ticks < copy->children_ticks)
            copy->ticks = copy->children_ticks;
        /* It began during a pause and ran on after it. */
        if (copy->calls == 0 && copy->ticks > 0 &&
            (copy->node->kind == NODE_TIMER || copy->node->kind == NODE_FUNCTION) &&
            !view_flag(&copy->node->borrowed))
            copy->calls = 1;
        if (i > 0)
            tree->nodes[copy->parent].children_ticks += copy->ticks;
    }
}

uint64_t tree_copy_mpi_ticks(const struct tree_copy *tree)
{
    uint64_t ticks = 0;
    for (const struct node_copy *copy = tree->nodes; copy < tree->nodes + tree->count; copy++)
        ticks += copy->in_mpi && !tree->nodes[copy->parent].in_mpi ? copy->ticks : 0;
    return ticks;
}
