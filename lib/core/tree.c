#include "lib/core/tree.h"

#include <string.h>

#include "lib/core/features.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/timebase.h"
#include "lib/format/format.h"

#define PATHS_PER_MPI_NODE 8 /* for the size of its histogram */

struct node no_node = {.key = &no_node, .text = "", .kind = NODE_BUILT_IN};

static _Atomic unsigned paths_in_process;

struct node *tree_new_node(struct thread *thread, size_t size, enum node_kind kind,
                           const char *groups, const char *text)
{
    const struct name *name = name_intern(text, groups);
    struct node *node = name ? arena_allocate(&thread->arena, size) : NULL;
    if (!node) {
        note_out_of_memory();
        return NULL;
    }
    node->key = node;
    node->first_guess = node->next_guess = &no_node;
    node->text = name->text;
    node->kind = (uint8_t)kind;
    node->name = name;
    return node;
}

/* A script around the real program reads files and waits for threads too. */
static bool is_incidental(const struct node *node)
{
    const char *group = node->name->group;
    return strcmp(group, GROUP_IO) == 0 ||
           strncmp(group, GROUP_THREADS, strlen(GROUP_THREADS)) == 0;
}

bool tree_add(struct thread *thread, struct node *parent, struct node *node, uint64_t content,
              const void *key)
{
    if (parent) {
        if (!is_incidental(node))
            process_note_measurement();
        if (!lookup_add(&thread->by_content, &thread->arena, child_hash(parent, content), node)) {
            note_out_of_memory();
            return false;
        }
        if (key &&
            lookup_add(&thread->by_key, &thread->arena, child_hash(parent, (uintptr_t)key), node))
            node->key = key;
        node->own_key = node->key;
        node->parent = parent;
        node->depth = parent->depth < DEEPEST_PATH ? parent->depth + 1 : DEEPEST_PATH;
        node->number = LOAD(thread->node_count);
        thread->last_node->next = node;
        paths_in_process += node->kind == NODE_MPI ? PATHS_PER_MPI_NODE : 1;
    } else {
        thread->root = node;
    }
    thread->last_node = node;
    thread->node_count++;
    return true;
}

bool tree_is_full(void)
{
    return LOAD(paths_in_process) >= process_settings()->max_paths;
}

bool tree_has_room(const struct node *parent)
{
    if (parent->depth >= DEEPEST_PATH)
        note("timers are nested more than %d deep; deeper ones count as " OVERFLOW_NAME
             ". Look for a PROF_START without its PROF_STOP.",
             DEEPEST_PATH);
    else if (tree_is_full())
        note("there are more than %u call paths; new timers count as " OVERFLOW_NAME
             ". Use fewer names, or raise PROFMPI_MAX_PATHS.",
             process_settings()->max_paths);
    else
        return true;
    return false;
}

uint64_t tree_enter(struct thread *thread, struct node *node)
{
    if (!(LOAD(thread->detour) & DETOUR_PAUSED))
        ADD(node->calls, 1);
    return tree_resume(thread, node);
}

uint64_t tree_resume(struct thread *thread, struct node *node)
{
    unsigned detour = LOAD(thread->detour);
    if (detour & DETOUR_FEATURES)
        features_step(thread);
    *thread->guess = node;
    uint64_t now = detour ? timebase_now() : fast_now(thread);
    node_enter(thread, node, now);
    return now;
}

uint64_t tree_leave(struct thread *thread)
{
    uint64_t now = timebase_now();
    if (LOAD(thread->detour) & DETOUR_FEATURES)
        features_step(thread);
    node_leave(thread, LOAD(thread->current), now);
    return now;
}

void tree_leave_to(struct thread *thread, const struct node *ancestor)
{
    while (LOAD(thread->current) != ancestor)
        tree_leave(thread);
}

uint64_t tree_settle_ticks(uint64_t ticks, uint64_t now)
{
    return ticks_settled(ticks, timebase_origin(), now);
}
