#include "lib/core/paths.h"

#include "lib/core/function_steps.h"
#include "lib/core/selection.h"
#include "lib/core/sites.h"
#include "lib/core/threads.h"
#include "lib/core/tree.h"

static struct location site_of(const struct node *node)
{
    return node->has_site ? ((const struct placed_node *)node)->site : (struct location){0};
}

static bool is_timer_at(const struct node *node, const char *name, struct location site)
{
    return node->kind == NODE_TIMER && site_of(node).module == site.module &&
           site_of(node).offset == site.offset && strcmp(node->text, name) == 0;
}

/* Without a site, this is the very node that PROF_START would use. */
static struct node *child_of(struct thread *thread, struct node *parent, const char *groups,
                             const char *name, struct location site)
{
    uint64_t content = hash_text(name) + site.offset, hash = child_hash(parent, content);
    struct node *node;
    for (size_t probe = 0; (node = lookup_next(&thread->by_content, hash, &probe));)
        if (node->parent == parent && is_timer_at(node, name, site) &&
            strcmp(node->name->group, groups) == 0)
            return node;
    if (!tree_has_room(parent))
        return NULL;

    struct aside aside = step_aside();
    node = tree_new_node(thread, sizeof(struct placed_node), NODE_TIMER, groups, name);
    if (node) {
        struct placed_node *placed = (struct placed_node *)node;
        placed->site = site;
        node->has_site = site.offset != 0;
        if (node->has_site)
            node->key = &placed->site;
        if (!tree_add(thread, parent, node, content, NULL))
            node = NULL;
    }
    step_back(aside);
    return node;
}

struct node *path_child_at(struct thread *thread, struct node *parent, const char *groups,
                           const char *name, const void *site)
{
    if (thread->overflow_depth > 0 || selection_is_off(thread, name, hash_text(name), groups))
        return NULL;
    return child_of(thread, parent, groups, name,
                    site ? site_locate(thread, site) : (struct location){0});
}

static bool is_inside_mpi(const struct node *node)
{
    while (node && node->kind != NODE_MPI)
        node = node->parent;
    return node != NULL;
}

static struct function *function_of(const struct node *node)
{
    return node->kind == NODE_FUNCTION ? ((const struct function_node *)node)->function : NULL;
}

static bool is_like(const struct node *node, const struct node *model)
{
    if (function_of(model))
        return function_of(node) == function_of(model);
    return is_timer_at(node, model->text, site_of(model));
}

bool path_resume_like(struct thread *thread, const struct node *model)
{
    struct node *node;
    if (function_of(model)) {
        struct function_node *function = function_child(thread, function_of(model));
        node = (struct node *)function;
        if (node && node != model)
            function->open.frame = NO_FRAME;
    } else {
        node = child_of(thread, LOAD(thread->current), model->name->group, model->text,
                        site_of(model));
    }
    if (!node)
        return false;
    STORE(node->borrowed, true);
    tree_resume(thread, node);
    return true;
}

/* The deepest open node whose whole path is also the start of `steps`. */
static const struct node *shared_start(const struct node *open, const struct node *const *steps,
                                       unsigned depth)
{
    const struct node *shared = open;
    for (; open->parent; open = open->parent)
        if (open->depth > depth || !is_like(open, steps[open->depth]))
            shared = open->parent;
    return shared;
}

const struct node *path_move_to(struct thread *thread, const struct node *target)
{
    const struct node *before = LOAD(thread->current);
    if (!target || thread->overflow_depth > 0 || is_inside_mpi(before))
        return before;
    while (target->parent &&
           ((target->kind != NODE_TIMER && !function_of(target)) || is_inside_mpi(target)))
        target = target->parent;
    const unsigned depth = target->depth;
    const struct node *steps[depth + 1];
    for (; target; target = target->parent)
        steps[target->depth] = target;

    tree_leave_to(thread, shared_start(before, steps, depth));
    for (unsigned level = LOAD(thread->current)->depth + 1U; level <= depth; level++)
        if (!path_resume_like(thread, steps[level]))
            break;
    return before;
}
