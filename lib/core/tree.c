#include "lib/core/tree.h"

#include <string.h>

#include "lib/core/features.h"
#include "lib/core/functions.h"
#include "lib/core/hooks.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/timebase.h"
#include "lib/core/tracing.h"
#include "lib/format/format.h"

#define PATHS_PER_MPI_NODE 8 /* for the size of its histogram */

struct node no_node = {.key = &no_node, .text = "", .kind = NODE_BUILT_IN};

static _Atomic unsigned paths_in_process;

struct node *tree_new_node(struct thread *thread, size_t size, enum node_kind kind,
                           const char *groups, const char *text)
{
    return tree_new_named_node(thread, size, kind, name_intern(text, groups));
}

struct node *tree_new_named_node(struct thread *thread, size_t size, enum node_kind kind,
                                 const struct name *name)
{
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
    bool is_unasked =
        node->kind == NODE_FUNCTION
            ? process_settings()->functions || process_settings()->functions_pattern[0]
            : strncmp(group, GROUP_OPENMP, strlen(GROUP_OPENMP)) == 0;
    return (node->kind == NODE_FUNCTION && functions_are_incidental) ||
           (is_unasked && hook_is_helper()) || strcmp(group, GROUP_IO) == 0 ||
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
        trace_note_node(thread, node);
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
             ". Look for a PROF_START without its PROF_STOP, or exclude a recursive function.",
             DEEPEST_PATH);
    else if (tree_is_full())
        note("there are more than %u call paths; new timers count as " OVERFLOW_NAME
             ". Use fewer names, or raise PROFMPI_MAX_PATHS.",
             process_settings()->max_paths);
    else
        return true;
    return false;
}

static uint64_t enter(struct thread *thread, struct node *node, bool counts, uint64_t since)
{
    if (LOAD(thread->detour) & ANY_TRACE_DETOUR)
        trace_prepare(thread, true);
    bool has_pen = LOAD(thread->detour) & DETOUR_TRACE && pen_try_to_take(&thread->pen);
    unsigned detour = LOAD(thread->detour);
    counts = counts && !(detour & DETOUR_PAUSED);
    ADD(node->calls, counts);
    if (detour & DETOUR_FEATURES)
        features_step(thread);
    *thread->guess = node;
    uint64_t now = since ? since : detour ? timebase_now() : fast_now(thread);
    if (has_pen && detour & DETOUR_TRACE)
        trace_enter(thread, node, now, counts);
    node_enter(thread, node, now);
    if (has_pen)
        pen_put_down(&thread->pen);
    return now;
}

uint64_t tree_enter(struct thread *thread, struct node *node)
{
    return enter(thread, node, true, 0);
}

uint64_t tree_resume(struct thread *thread, struct node *node)
{
    return enter(thread, node, false, 0);
}

void tree_enter_since(struct thread *thread, struct node *node, uint64_t since)
{
    enter(thread, node, true, since);
}

void tree_count_call(struct thread *thread)
{
    if (LOAD(thread->detour) & DETOUR_PAUSED)
        return;
    ADD(LOAD(thread->current)->calls, 1);
    trace_call(thread);
}

uint64_t tree_leave_by(struct thread *thread, uint64_t latest)
{
    uint64_t now = timebase_now();
    now = latest < now ? latest : now;
    if (LOAD(thread->detour) & ANY_TRACE_DETOUR)
        trace_prepare(thread, false);
    bool has_pen = LOAD(thread->detour) & DETOUR_TRACE && pen_try_to_take(&thread->pen);
    if (LOAD(thread->detour) & DETOUR_FEATURES)
        features_step(thread);
    if (has_pen && LOAD(thread->detour) & DETOUR_TRACE)
        trace_leave(thread, now);
    node_leave(thread, LOAD(thread->current), now);
    if (has_pen)
        pen_put_down(&thread->pen);
    return now;
}

uint64_t tree_leave(struct thread *thread)
{
    return tree_leave_by(thread, UINT64_MAX);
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
