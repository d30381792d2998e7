/* Entering and leaving automatic timers. A longjmp or an exception can skip a function's exit, so
 * each open timer knows its place on the stack. */
#ifndef CORE_FUNCTION_STEPS_H
#define CORE_FUNCTION_STEPS_H

#include "lib/core/functions.h"
#include "lib/core/tracing.h"
#include "lib/core/tree.h"

/* Above all frames, so that nothing shows the function to have ended. */
#define NO_FRAME UINTPTR_MAX

struct activation {
    uintptr_t frame;    /* an address in its frame, or 0 */
    const void *caller; /* its return address, which it shares with what it is inlined into */
    const void *site;   /* the code that tells us of it */
};

struct function_node {
    struct node node;
    struct activation open;
    uint64_t review_at; /* a number of calls */
    uint64_t told_calls, told_ticks;
    struct function *function; /* NULL in the node for all that has no room */
};

ALWAYS_INLINE struct function_node *as_function(struct node *node)
{
    return node->kind == NODE_FUNCTION ? (struct function_node *)node : NULL;
}

/* Whether a new activation cannot be inside the open one, if both are on one stack. */
ALWAYS_INLINE bool activation_ends(struct activation next, const struct activation *open,
                                   bool is_tail_call)
{
    if (LIKELY(next.frame < open->frame))
        return false;
    if (next.frame == open->frame)
        return next.site == open->site && !is_tail_call;
    return next.site == open->site || next.caller != open->caller;
}

ALWAYS_INLINE void function_node_open(struct function_node *node, struct activation activation)
{
    node->open = activation;
    if (!activation.frame)
        node->open.frame = NO_FRAME;
    atomic_signal_fence(memory_order_seq_cst);
}

/* Calls nothing. NULL if the slow way is needed. */
ALWAYS_INLINE struct function_node *function_enter_quickly(struct thread *thread,
                                                           const struct function *function,
                                                           struct activation activation,
                                                           bool is_tail_call)
{
    unsigned detour = LOAD(thread->detour);
    if (UNLIKELY(detour & ~(unsigned)DETOUR_TRACE))
        return NULL;
    struct node *node = *thread->guess, *parent = LOAD(thread->current);
    if (UNLIKELY(node->key != function || node->parent != parent)) {
        if (!(node = tree_find_by_key(thread, function, NULL)))
            return NULL;
        *thread->guess = node;
    }
    struct function_node *entered = (struct function_node *)node, *outer = as_function(parent);
    if (UNLIKELY(LOAD(node->calls) >= entered->review_at ||
                 (outer && activation_ends(activation, &outer->open, is_tail_call)) ||
                 (detour && !is_plainly_traced(thread, node))))
        return NULL;
    function_node_open(entered, activation);
    if (UNLIKELY(detour)) {
        node_enter_traced(thread, node);
    } else {
        ADD(node->calls, 1);
        node_enter(thread, node, fast_now(thread));
    }
    return entered;
}

/* The same for the current node. */
ALWAYS_INLINE bool function_leave_quickly(struct thread *thread, struct function_node *current)
{
    if (LIKELY(!LOAD(thread->detour)))
        node_leave(thread, &current->node, fast_now(thread));
    else if (is_plainly_traced(thread, &current->node))
        node_leave_traced(thread, &current->node);
    else
        return false;
    current->open.frame = NO_FRAME;
    return true;
}

/* NULL if nothing was started. */
struct function_node *function_enter_slowly(struct function *function, struct activation activation,
                                            bool is_tail_call) SHARED(function_enter_slowly);

/* These end an open timer: the innermost of a function, or all that share a frame. */
void function_leave_named(const struct function *function, uintptr_t frame);
void function_leave_frame(uintptr_t frame) SHARED(function_leave_frame);

/* The program goes on in the frame that has this stack pointer. */
void functions_unwind_to(uintptr_t stack_pointer);

/* The child of the current node, made if need be; NULL without room. */
struct function_node *function_child(struct thread *thread, struct function *function);

#endif
