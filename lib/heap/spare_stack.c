#include "lib/heap/spare_stack.h"

#include "lib/base/signal_mask.h"
#include "lib/core/threads.h"

_Thread_local struct spare_stack *spare_stack;

HIDDEN void call_below(void *argument, void (*work)(void *), char *top);

#ifdef __x86_64__
__asm__(".pushsection .text\n"
        ".hidden call_below\n"
        ".globl call_below\n"
        ".type call_below, @function\n"
        "call_below:\n"
        ".cfi_startproc\n"
        "push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp\n"
        "call *%rsi\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size call_below, . - call_below\n"
        ".popsection");
#else
void call_below(void *argument, void (*work)(void *), char *top)
{
    (void)top;
    work(argument);
}
#endif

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
