/* The gates' slow paths, around which all registers are saved. */
#include "lib/core/function_steps.h"
#include "lib/core/own_stack.h"
#include "lib/core/threads.h"
#include "lib/patch/patch.h"
#include "lib/patch/stubs.h"

uint32_t gate_state_mask;

static void remove_patch(void *patch)
{
    /* A thread of a forked child learns here that it must take no lock. */
    if (!measured_thread())
        return;
    struct aside aside = step_aside();
    patch_remove(patch);
    step_back(aside);
}

void enter_slowly(struct gate *gate)
{
    const struct patch *patch = gate->patch;
    struct activation activation = {.frame = (uintptr_t)&gate->return_address};
    gate->next = (uintptr_t)gate_pass;
    gate->prologue = patch->prologue.code;
    if (LOAD(patch->function->is_off)) {
        run_on_own_stack(remove_patch, (void *)patch);
    } else if (is_return_stub(gate->return_address)) {
        function_enter_slowly(patch->function, activation, true);
    } else {
        uintptr_t stub = stub_for(gate->return_address);
        if (stub && function_enter_slowly(patch->function, activation, false))
            gate->next = stub;
    }
}

void leave_slowly(uintptr_t frame)
{
    function_leave_frame(frame);
}
