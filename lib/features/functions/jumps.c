#include "lib/features/functions/jumps.h"

#include <setjmp.h>
#include <ucontext.h>

#include "lib/core/function_steps.h"
#include "lib/core/own_stack.h"
#include "lib/core/paths.h"
#include "lib/core/threads.h"
#include "lib/features/functions/imports.h"

#define KEPT_ACTIVATIONS 24

static void *_Atomic real_begin_catch, *_Atomic real_swapcontext;

static void *begin_catch(void *exception)
{
    functions_unwind_to((uintptr_t)__builtin_dwarf_cfa());
    return ((void *(*)(void *))real_begin_catch)(exception);
}

#ifdef __x86_64__
static void *_Atomic real_longjmp, *_Atomic real_checked_longjmp;

/* glibc hides the registers in a jmp_buf behind a rotation and a word of the thread. */
static uintptr_t stack_pointer_in(const struct __jmp_buf_tag *target)
{
    uintptr_t hidden = (uintptr_t)target->__jmpbuf[6], guard;
    __asm__("mov %%fs:0x30, %0" : "=r"(guard));
    return (hidden >> 17 | hidden << 47) ^ guard;
}

static void jump(struct __jmp_buf_tag *target, int value)
{
    functions_unwind_to(stack_pointer_in(target));
    ((void (*)(struct __jmp_buf_tag *, int))real_longjmp)(target, value);
}

static void jump_checked(struct __jmp_buf_tag *target, int value)
{
    functions_unwind_to(stack_pointer_in(target));
    ((void (*)(struct __jmp_buf_tag *, int))real_checked_longjmp)(target, value);
}
#endif

/* Where a coroutine was. Others may use the same nodes while it waits. */
struct suspension {
    struct thread *thread;
    struct node *node;
    struct activation activations[KEPT_ACTIVATIONS];
};

static void exchange_activations(struct suspension *suspension, bool is_resuming)
{
    size_t count = 0;
    for (struct node *node = suspension->node; node && count < KEPT_ACTIVATIONS;
         node = node->parent) {
        struct function_node *function = as_function(node);
        if (function && is_resuming) {
            function->open = suspension->activations[count++];
        } else if (function) {
            suspension->activations[count++] = function->open;
            /* Frames on another stack say nothing about this one. */
            function->open.frame = NO_FRAME;
        }
    }
}

static void move_back(void *suspension)
{
    path_move_to(this_thread, ((struct suspension *)suspension)->node);
}

/* Out of line, since the coroutine may be on another thread now, which no compiler expects. */
OUT_OF_LINE static void resume(struct suspension *suspension)
{
    if (this_thread != suspension->thread)
        return;
    if (LOAD(suspension->thread->current) != suspension->node)
        run_on_own_stack(move_back, suspension);
    exchange_activations(suspension, true);
}

static int swap_context(ucontext_t *from, const ucontext_t *to)
{
    struct suspension suspension = {this_thread, LOAD(this_thread->current), {{0}}};
    bool is_timed = !(LOAD(suspension.thread->detour) & (DETOUR_UNATTACHED | DETOUR_OFF));
    if (is_timed)
        exchange_activations(&suspension, false);
    int result = ((int (*)(ucontext_t *, const ucontext_t *))real_swapcontext)(from, to);
    if (is_timed)
        resume(&suspension);
    return result;
}

void jumps_watch(const struct dl_phdr_info *module)
{
    static const struct redirection redirections[] = {
        {"__cxa_begin_catch", (void *)begin_catch, &real_begin_catch},
        {"swapcontext", (void *)swap_context, &real_swapcontext},
#ifdef __x86_64__
        /* In glibc the first three are one function. */
        {"longjmp", (void *)jump, &real_longjmp},
        {"_longjmp", (void *)jump, &real_longjmp},
        {"siglongjmp", (void *)jump, &real_longjmp},
        {"__longjmp_chk", (void *)jump_checked, &real_checked_longjmp},
#endif
    };
    imports_redirect(module, redirections, LENGTH_OF(redirections));
}
