#include "lib/heap/spare_stack.h"

#include "lib/base/call_below.h"
#include "lib/base/signal_mask.h"
#include "lib/core/threads.h"

_Thread_local struct spare_stack *spare_stack;

void run_on_spare_stack(void (*work)(void *argument), void *argument)
{
    struct aside aside = step_aside();
    struct spare_stack *stack = spare_stack;
    if (stack) {
        /* A handler, such as a garbage collector's, may expect the thread's own stack. */
        sigset_t signals = block_signals();
        spare_stack = NULL;
        call_below(argument, work, stack->bytes + sizeof stack->bytes);
        spare_stack = stack;
        restore_signals(&signals);
    } else {
        work(argument);
    }
    step_back(aside);
}
