#include "lib/core/function_steps.h"

#include <signal.h>

#include "lib/core/calls.h"
#include "lib/core/features.h"
#include "lib/core/notes.h"
#include "lib/core/own_stack.h"
#include "lib/core/paths.h"
#include "lib/core/selection.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/format/format.h"

#define FIRST_REVIEW 16
#define CALLS_BETWEEN_REVIEWS 512
#define LARGEST_FRAME_SEARCHED 256 /* words */
#define MOST_CARRIED_TIMERS 32

static void attach(void *thread)
{
    *(struct thread **)thread = measured_thread();
}

static struct thread *attached_thread(void)
{
    struct thread *thread = this_thread;
    if (!(LOAD(thread->detour) & (DETOUR_UNATTACHED | DETOUR_SELECTION)))
        return measured_thread();
    run_on_own_stack(attach, &thread);
    return thread;
}

/* For an exit, which is no reason to give a thread a tree. */
static struct thread *thread_with_timers(void)
{
    return LOAD(this_thread->detour) & (DETOUR_UNATTACHED | DETOUR_OFF) ? NULL : attached_thread();
}

static struct function_node *find_child(struct thread *thread, const struct function *function)
{
    struct node *parent = LOAD(thread->current), *node;
    uint64_t hash = child_hash(parent, (uintptr_t)function);
    for (size_t probe = 0; (node = lookup_next(&thread->by_content, hash, &probe));)
        if (node->parent == parent && as_function(node) && as_function(node)->function == function)
            return as_function(node);
    return NULL;
}

struct addition {
    struct thread *thread;
    struct function *function;
    struct function_node *node;
};

static void add_child(void *context)
{
    struct addition *addition = context;
    struct thread *thread = addition->thread;
    struct function *function = addition->function;
    struct node *parent = LOAD(thread->current);
    if (function && !tree_has_room(parent))
        return;
    struct aside aside = step_aside();
    const struct name *name =
        function ? function_timer_name(function) : name_intern(OVERFLOW_NAME, GROUP_DEFAULT);
    struct node *node = tree_new_named_node(thread, sizeof *addition->node, NODE_FUNCTION, name);
    if (node) {
        struct function_node *added = (struct function_node *)node;
        added->function = function;
        added->open.frame = NO_FRAME;
        added->review_at = FIRST_REVIEW;
        if (tree_add(thread, parent, node, (uintptr_t)function, function))
            addition->node = added;
    }
    step_back(aside);
}

struct function_node *function_child(struct thread *thread, struct function *function)
{
    struct addition addition = {thread, function, find_child(thread, function)};
    /* Where there is no room, the overflow node is there from the second time on. */
    if (!addition.node && !(function && find_child(thread, NULL)))
        run_on_own_stack(add_child, &addition);
    return addition.node;
}

/* A function may start a timer of the program's own and leave its stop to another. That timer goes
 * on outside the function. */
static void leave_through(struct thread *thread, struct node *outermost, bool has_returned)
{
    const struct node *carried[MOST_CARRIED_TIMERS];
    size_t count = 0;
    for (struct node *node = NULL; node != outermost;) {
        node = LOAD(thread->current);
        if (node->kind == NODE_TIMER && (node->place || has_returned) && count < LENGTH_OF(carried))
            carried[count++] = node;
        /* A signal handler may have jumped out of the middle of a step. */
        if (!ticks_are_open(LOAD(node->ticks), timebase_origin()))
            ADD(node->ticks, -timebase_now());
        tree_leave(thread);
        if (as_function(node))
            as_function(node)->open.frame = NO_FRAME;
    }
    while (count > 0 && path_resume_like(thread, carried[--count]))
        LOAD(thread->current)->place = carried[count]->place;
}

struct signal_stack {
    uintptr_t start;
    size_t size;
};

static struct signal_stack signal_stack(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || stack.ss_flags & SS_DISABLE)
        return (struct signal_stack){0};
    return (struct signal_stack){(uintptr_t)stack.ss_sp, stack.ss_size};
}

/* As for the kernel, its lowest address is outside: a function that holds it has its frame there.
 */
static bool is_on(struct signal_stack stack, uintptr_t address)
{
    return address - stack.start - 1 < stack.size;
}

/* The innermost function's timer from `node` outwards, or NULL. */
static struct function_node *function_from(struct node *node)
{
    while (node && !as_function(node))
        node = node->parent;
    return node ? as_function(node) : NULL;
}

#define FOR_OPEN_FUNCTIONS(open, thread)                                                           \
    for (struct function_node * (open) = function_from(LOAD((thread)->current)); (open);           \
         (open) = function_from((open)->node.parent))

/* A hook knows only the bottom of its function's frame. The top tells more, and is where the return
 * address lies. */
static uintptr_t top_of_frame(struct activation activation)
{
#ifdef __x86_64__
    const void *const *words = (const void *const *)activation.frame;
    for (size_t i = 0; activation.site && activation.caller && i < LARGEST_FRAME_SEARCHED; i++)
        if (words[i] == activation.caller)
            return (uintptr_t)&words[i];
#endif
    return activation.frame;
}

/* Its own `frame` can be too low, by arguments that the compiler has yet to pop. */
static bool is_inlined(const struct function_node *open)
{
    const struct function_node *outer = function_from(open->node.parent);
    return outer && open->open.site && outer->open.caller == open->open.caller &&
           outer->open.site != open->open.site;
}

static void leave_ended(struct thread *thread, const struct function *function,
                        struct activation next, bool is_tail_call)
{
    struct function_node *ended = NULL;
    uintptr_t top = top_of_frame(next);
    FOR_OPEN_FUNCTIONS(open, thread)
    {
        bool shares_frame = next.frame == open->open.frame;
        bool is_from_other_call = next.caller != open->open.caller;
        if (is_from_other_call && is_inlined(open))
            continue;
        /* A circle of tail calls must not make the path longer and longer. */
        if (activation_ends(next, &open->open, is_tail_call) ||
            (next.site && is_from_other_call && top > open->open.frame) ||
            (shares_frame && is_tail_call && open->function == function))
            ended = open;
        else if (!shares_frame)
            break;
    }
    if (!ended)
        return;
    if (next.frame != ended->open.frame) {
        struct signal_stack stack = signal_stack();
        if (is_on(stack, next.frame) && !is_on(stack, ended->open.frame)) {
            thread->has_higher_signal_stack = true;
            return;
        }
    }
    leave_through(thread, &ended->node, false);
}

void functions_unwind_to(uintptr_t stack_pointer)
{
    features_abandon_step(stack_pointer);
    struct thread *thread = thread_with_timers();
    if (!thread || thread->overflow_depth > 0)
        return;
    struct signal_stack left = {0};
    if (thread->has_higher_signal_stack && is_on(left = signal_stack(), stack_pointer))
        left.size = 0;
    struct function_node *ended = NULL;
    FOR_OPEN_FUNCTIONS(open, thread)
    {
        if (open->open.frame >= stack_pointer && !is_on(left, open->open.frame))
            break;
        ended = open;
    }
    if (ended)
        leave_through(thread, &ended->node, false);
}

static void review(struct function_node *node)
{
    uint64_t calls = LOAD(node->node.calls), ticks = LOAD(node->node.ticks);
    node->review_at = calls + (calls < CALLS_BETWEEN_REVIEWS ? calls : CALLS_BETWEEN_REVIEWS);
    if (!node->function || (int64_t)(ticks - node->told_ticks) < 0)
        return;
    function_review(node->function, calls - node->told_calls, ticks - node->told_ticks);
    node->told_calls = calls;
    node->told_ticks = ticks;
}

static bool is_passed_over(struct thread *thread, const struct function *function)
{
    if (!LOAD(selection_hides_timers))
        return false;
    const struct function_node *node = find_child(thread, function);
    const struct function_source *source = &function->source;
    return node ? selection_node_is_off(&node->node)
                : selection_is_off(thread, source->name, hash_text(source->name), source->group);
}

static struct function_node *overflow_node(struct thread *thread)
{
    struct function_node *current = as_function(LOAD(thread->current));
    return current && !current->function ? current : NULL;
}

struct function_node *function_enter_slowly(struct function *function, struct activation activation,
                                            bool is_tail_call)
{
    struct thread *thread = attached_thread();
    if (!thread || thread->overflow_depth > 0)
        return NULL;
    if (activation.frame)
        leave_ended(thread, function, activation, is_tail_call);
    if (is_passed_over(thread, function))
        return NULL;
    if (overflow_node(thread)) {
        tree_count_call(thread);
        return NULL;
    }
    struct function_node *node = function_child(thread, function);
    if (!node && !(node = function_child(thread, NULL)))
        return NULL;
    if (LOAD(node->node.calls) >= node->review_at)
        review(node);
    function_node_open(node, activation);
    tree_enter(thread, &node->node);
    return node;
}

void function_leave_named(const struct function *function, uintptr_t frame)
{
    struct thread *thread = thread_with_timers();
    if (!thread || thread->overflow_depth > 0)
        return;
    struct function_node *overflow = overflow_node(thread);
    if (overflow) {
        if (frame >= overflow->open.frame)
            leave_through(thread, &overflow->node, true);
        return;
    }
    FOR_OPEN_FUNCTIONS(open, thread)
    {
        if (open->function == function) {
            leave_through(thread, &open->node, true);
            return;
        }
        /* A function further out is still running, so this one's entry was passed over. */
        if (open->open.frame > frame && open->open.frame != NO_FRAME && LOAD(function->is_off))
            return;
    }
}

void function_leave_frame(uintptr_t frame)
{
    struct thread *thread = thread_with_timers();
    if (!thread || thread->overflow_depth > 0)
        return;
    struct function_node *outermost = NULL;
    FOR_OPEN_FUNCTIONS(open, thread)
    {
        if (open->open.frame == frame)
            outermost = open;
        else if (outermost)
            break;
    }
    if (outermost)
        leave_through(thread, &outermost->node, true);
}

const void *function_enter(struct function *function)
{
    if (!function || LOAD(function->is_off))
        return NULL;
    const void *token =
        function_enter_quickly(this_thread, function, (struct activation){0}, false);
    return LIKELY(token) ? token : function_enter_slowly(function, (struct activation){0}, false);
}

OUT_OF_LINE static void leave_slowly(const void *token)
{
    struct thread *thread = thread_with_timers();
    if (!thread || thread->overflow_depth > 0)
        return;
    struct node *open = LOAD(thread->current);
    while (open && open != token)
        open = open->parent;
    if (open)
        leave_through(thread, open, true);
}

void function_leave(const void *token)
{
    struct thread *thread = this_thread;
    struct node *current = LOAD(thread->current);
    if (token && UNLIKELY(current != token ||
                          !function_leave_quickly(thread, (struct function_node *)current)))
        leave_slowly(token);
}
