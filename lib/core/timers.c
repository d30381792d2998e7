#include "lib/core/timers.h"

#include <string.h>

#include "api/prof.h"
#include "lib/core/calls.h"
#include "lib/core/handover.h"
#include "lib/core/modules.h"
#include "lib/core/notes.h"
#include "lib/core/selection.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/core/tracing.h"
#include "lib/core/tree.h"
#include "lib/format/format.h"

/* What a scope is stopped by if it got no node. */
static const char scope_without_node[] = OVERFLOW_NAME;

static bool is_timer_named(const struct node *node, const char *name)
{
    return node->kind == NODE_TIMER && strcmp(node->text, name) == 0;
}

static const char *or_else(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

static struct node *find_child(struct thread *thread, const char *groups, const char *name,
                               uint64_t name_hash)
{
    struct node *parent = LOAD(thread->current), *node;
    uint64_t hash = child_hash(parent, name_hash);
    for (size_t probe = 0; (node = lookup_next(&thread->by_content, hash, &probe));)
        if (node->parent == parent && strcmp(node->text, name) == 0 &&
            strcmp(node->name->group, groups) == 0)
            return node;
    return NULL;
}

static struct node *add_child(struct thread *thread, const char *groups, const char *name,
                              uint64_t name_hash, const char *place)
{
    enum node_kind kind = strcmp(groups, GROUP_DEFAULT) == 0 ? NODE_BUILT_IN : NODE_TIMER;
    struct aside aside = step_aside();
    struct node *node = tree_new_node(thread, sizeof *node, kind, groups, name);
    if (node) {
        bool keyed = kind == NODE_TIMER && modules_is_constant(name);
        node->place =
            !place || modules_is_constant(place) ? place : arena_copy_text(&thread->arena, place);
        if (!tree_add(thread, LOAD(thread->current), node, name_hash, keyed ? name : NULL))
            node = NULL;
    }
    step_back(aside);
    return node;
}

static bool is_short_enough(const char *name)
{
    if (strnlen(name, LONGEST_NAME + 1) <= LONGEST_NAME)
        return true;
    note("a timer's name is longer than %d bytes, so it counts as " OVERFLOW_NAME, LONGEST_NAME);
    return false;
}

static uint64_t overflow_bit(uint64_t name_hash)
{
    return UINT64_C(1) << name_hash % 64;
}

static bool is_in_overflow_node(const struct thread *thread)
{
    const struct node *current = LOAD(thread->current);
    return current->kind == NODE_BUILT_IN && current->parent;
}

/* A timer without a node of its own, and all inside it, share one overflow node. */
static void start_overflow(struct thread *thread, uint64_t name_hash)
{
    if (thread->overflow_depth++ == 0) {
        thread->overflow_names = 0;
        thread->detour |= DETOUR_OVERFLOW;
        struct node *node = find_child(thread, GROUP_DEFAULT, OVERFLOW_NAME, 0);
        if (node || (node = add_child(thread, GROUP_DEFAULT, OVERFLOW_NAME, 0, NULL)))
            tree_enter(thread, node);
    } else if (is_in_overflow_node(thread)) {
        tree_count_call(thread);
    }
    thread->overflow_names |= overflow_bit(name_hash);
}

static void end_overflow(struct thread *thread)
{
    thread->overflow_depth = 0;
    thread->detour &= ~(unsigned)DETOUR_OVERFLOW;
    if (is_in_overflow_node(thread))
        tree_leave(thread);
}

/* The open timer of this name, or else the root. */
static struct node *open_timer_named(const struct thread *thread, const char *name)
{
    struct node *node = LOAD(thread->current);
    while (node->parent && !is_timer_named(node, name))
        node = node->parent;
    return node;
}

static bool is_passed_over(struct thread *thread, const char *groups, const char *name,
                           uint64_t name_hash)
{
    if (!selection_is_off(thread, name, name_hash, groups))
        return false;
    /* One that was open when it was switched off still needs its own stop. */
    struct node *open = open_timer_named(thread, name);
    if (open->parent)
        open->skipped_starts++;
    else if (modules_is_constant(name))
        *selection_off_slot(thread, name) = name;
    return true;
}

/* For a thread with no detour. Not the likeliest case, but the one with the least time to spare. */
ALWAYS_INLINE bool is_known_to_be_off(struct thread *thread, const char *name)
{
    return LIKELY(*selection_off_slot(thread, name) == name);
}

OUT_OF_LINE static void start_slowly(const char *groups, const char *name, const char *place)
{
    struct thread *thread = measured_thread();
    if (!thread) {
        if (handover_is_active)
            HANDED_OVER(prof_start)(name, place);
        return;
    }
    name = or_else(name, "(null)");
    calls_leave_abandoned(thread, __builtin_dwarf_cfa());
    uint64_t name_hash = hash_text(name);
    struct node *node = NULL;
    if (thread->overflow_depth == 0) {
        node = find_child(thread, groups, name, name_hash);
        if ((!node || selection_node_is_off(node)) &&
            is_passed_over(thread, groups, name, name_hash))
            return;
        if (!node && is_short_enough(name) && tree_has_room(LOAD(thread->current)))
            node = add_child(thread, groups, name, name_hash, place);
    }
    if (node)
        tree_enter(thread, node);
    else
        start_overflow(thread, name_hash);
}

ALWAYS_INLINE void start_node(struct thread *thread, struct node *node)
{
    ADD(node->calls, 1);
    node_enter(thread, node, fast_now(thread));
}

/* The guess was wrong, or the name is not one that its address vouches for. */
OUT_OF_LINE static void start_unguessed(const char *name, const char *place, struct thread *thread)
{
    unsigned detour = LOAD(thread->detour);
    if (LIKELY(!(detour & ~(unsigned)DETOUR_TRACE) && name)) {
        struct node *node = *thread->guess;
        bool guessed = node->key == node && node->parent == LOAD(thread->current) &&
                       is_timer_named(node, name);
        if (guessed || (node = tree_find_by_key(thread, name, NULL))) {
            *thread->guess = node;
            if (LIKELY(!detour))
                start_node(thread, node);
            else if (is_plainly_traced(thread, node))
                node_enter_traced(thread, node);
            else
                tree_enter(thread, node);
            return;
        }
    }
    start_slowly(GROUP_USER, name, or_else(place, "an unknown place"));
}

/* Returns whether that was all. The parent can differ only in a signal handler that interrupted us.
 */
ALWAYS_INLINE bool start_quickly(struct thread *thread, const char *name)
{
    if (UNLIKELY(LOAD(thread->detour)))
        return false;
    struct node *node = *thread->guess;
    if (UNLIKELY(node->key != name))
        return is_known_to_be_off(thread, name);
    if (UNLIKELY(node->parent != LOAD(thread->current)))
        return false;
    start_node(thread, node);
    return true;
}

ALWAYS_INLINE bool start_traced(struct thread *thread, const char *name)
{
    struct node *node = *thread->guess;
    if (UNLIKELY(node->key != name || node->parent != LOAD(thread->current) ||
                 !is_plainly_traced(thread, node)))
        return false;
    node_enter_traced(thread, node);
    return true;
}

CACHE_ALIGNED OUT_OF_LINE static void start_otherwise(const char *name, const char *place,
                                                      struct thread *thread)
{
    if (UNLIKELY(!start_traced(thread, name)))
        start_unguessed(name, place, thread);
}

CACHE_ALIGNED void prof_start(const char *name, const char *place)
{
    struct thread *thread = this_thread;
    if (UNLIKELY(!start_quickly(thread, name)))
        start_otherwise(name, place, thread);
}

void timer_start_in(const char *groups, const char *name)
{
    if (!start_quickly(this_thread, name))
        start_slowly(groups, name, NULL);
}

OUT_OF_LINE static const char *start_scope_unguessed(const char *name, const char *place)
{
    if (!measured_thread())
        return handover_is_active ? HANDED_OVER(prof_start_scope)(name, place) : scope_without_node;
    struct thread *thread = this_thread;
    calls_leave_abandoned(thread, __builtin_dwarf_cfa());
    const struct node *before = LOAD(thread->current);
    start_unguessed(name, place, thread);
    const struct node *node = LOAD(thread->current);
    if (thread->overflow_depth > 0)
        return scope_without_node;
    if (node == before) {
        node = open_timer_named(thread, or_else(name, "(null)"));
        return node->parent ? node->text : scope_without_node;
    }
    return node->own_key == node ? node->text : node->own_key;
}

OUT_OF_LINE static const char *start_scope_otherwise(const char *name, const char *place)
{
    return LIKELY(start_traced(this_thread, name)) ? name : start_scope_unguessed(name, place);
}

CACHE_ALIGNED const char *prof_start_scope(const char *name, const char *place)
{
    return LIKELY(start_quickly(this_thread, name)) ? name : start_scope_otherwise(name, place);
}

/* Timers that overlap get one warning, at the outer one's stop. This finds the inner one. */
static bool was_stopped_early(struct thread *thread, const char *name)
{
    if (!thread->has_stopped_early)
        return false;
    struct node *node;
    uint64_t hash = child_hash(NULL, hash_text(name));
    for (size_t probe = 0; (node = lookup_next(&thread->by_content, hash, &probe));)
        if (is_timer_named(node, name))
            return true;
    return false;
}

static void stop_unbalanced(struct thread *thread, const char *name, const char *place)
{
    struct node *inner = LOAD(thread->current), *match = open_timer_named(thread, name);
    if (!match->parent) {
        if (!LOAD(selection_hides_timers) && !was_stopped_early(thread, name))
            note("PROF_STOP(\"%.200s\") at %s is ignored: that timer is not running. The innermost "
                 "open one is \"%.200s\".",
                 name, place, inner->text);
        return;
    }
    if (inner->kind == NODE_TIMER && inner->place)
        note("PROF_STOP(\"%.200s\") at %s came while \"%.200s\", started at %s, was still running; "
             "both end here",
             name, place, inner->text, inner->place);
    for (; inner != match; inner = inner->parent) {
        if (inner->kind == NODE_TIMER && !inner->stopped_early) {
            inner->stopped_early = thread->has_stopped_early = true;
            lookup_add(&thread->by_content, &thread->arena,
                       child_hash(NULL, hash_text(inner->text)), inner);
        }
    }
    tree_leave_to(thread, match->parent);
}

OUT_OF_LINE static void stop_slowly(const char *name, const char *place)
{
    struct thread *thread = measured_thread();
    if (!thread) {
        if (handover_is_active)
            HANDED_OVER(prof_stop)(name, place);
        return;
    }
    name = or_else(name, "(null)");
    if (name == scope_without_node && thread->overflow_depth == 0)
        return;
    if (thread->overflow_depth > 0) {
        bool inside =
            name == scope_without_node || thread->overflow_names & overflow_bit(hash_text(name));
        if (!inside || --thread->overflow_depth == 0)
            end_overflow(thread);
        if (inside)
            return;
    }
    struct node *open = open_timer_named(thread, name);
    if (open->skipped_starts > 0) {
        open->skipped_starts--;
        return;
    }
    if (is_timer_named(LOAD(thread->current), name)) {
        tree_leave(thread);
        return;
    }
    struct aside aside = step_aside();
    stop_unbalanced(thread, name, or_else(place, "an unknown place"));
    step_back(aside);
}

OUT_OF_LINE static void stop_by_text(const char *name, const char *place, struct thread *thread)
{
    struct node *node = LOAD(thread->current);
    unsigned detour = LOAD(thread->detour);
    bool is_innermost = !(detour & ~(unsigned)DETOUR_TRACE) && name && is_timer_named(node, name) &&
                        !node->skipped_starts;
    if (LIKELY(is_innermost && !detour))
        node_leave(thread, node, fast_now(thread));
    else if (is_innermost && is_plainly_traced(thread, node))
        node_leave_traced(thread, node);
    else
        stop_slowly(name, place);
}

CACHE_ALIGNED OUT_OF_LINE static void stop_detoured(const char *name, const char *place,
                                                    struct thread *thread)
{
    struct node *node = LOAD(thread->current);
    if (LIKELY(LOAD(thread->detour) == DETOUR_TRACE && node->key == name &&
               is_plainly_traced(thread, node)))
        node_leave_traced(thread, node);
    else
        stop_by_text(name, place, thread);
}

CACHE_ALIGNED void prof_stop(const char *name, const char *place)
{
    struct thread *thread = this_thread;
    if (UNLIKELY(LOAD(thread->detour))) {
        stop_detoured(name, place, thread);
        return;
    }
    struct node *node = LOAD(thread->current);
    if (LIKELY(node->key == name))
        node_leave(thread, node, fast_now(thread));
    else if (!is_known_to_be_off(thread, name))
        stop_by_text(name, place, thread);
}

void timers_warn_if_open(const struct thread *thread, const char *occasion)
{
    const struct node *node = LOAD(thread->current);
    /* Our own timers have no place, and are no mistake of the program. */
    while (node && (node->kind != NODE_TIMER || !node->place))
        node = node->parent;
    if (node)
        note(
            "\"%.200s\", started at %s inside \"%.200s\", was still running when %s; it ends there",
            node->text, node->place, node->parent->text, occasion);
}
