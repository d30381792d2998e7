/* The gates' fast paths. This file is compiled to use no vector register, and must call nothing. */
#include "lib/core/function_steps.h"
#include "lib/patch/patch.h"
#include "lib/patch/stubs.h"

CACHE_ALIGNED bool enter_quickly(struct gate *gate)
{
    const struct patch *patch = gate->patch;
    struct thread *thread = this_thread;
    uintptr_t next = (uintptr_t)gate_pass;
    if (UNLIKELY(LOAD(patch->function->is_off))) {
        if (!LOAD(patches_are_stuck) && !(LOAD(thread->detour) & DETOUR_OFF))
            return false;
    } else if (LIKELY(!(LOAD(thread->detour) & DETOUR_OFF))) {
        /* After a tail call the stub is there already, and will end both timers. */
        bool is_tail_call = gate->return_address - (uintptr_t)stub_pool < STUB_POOL_SIZE;
        struct activation activation = {.frame = (uintptr_t)&gate->return_address};
        if ((!is_tail_call && !(next = stub_find(gate->return_address))) ||
            !function_enter_quickly(thread, patch->function, activation, is_tail_call))
            return false;
    }
    gate->next = next;
    gate->prologue = patch->prologue.code;
    return true;
}

CACHE_ALIGNED bool leave_quickly(uintptr_t frame)
{
    struct thread *thread = this_thread;
    struct function_node *open = as_function(LOAD(thread->current));
    if (UNLIKELY(!open || open->open.frame != frame))
        return LOAD(thread->detour) & DETOUR_OFF;
    do {
        if (!function_leave_quickly(thread, open))
            return false;
        open = as_function(open->node.parent);
    } while (open && UNLIKELY(open->open.frame == frame));
    return true;
}
