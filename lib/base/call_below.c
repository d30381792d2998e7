#include "lib/base/call_below.h"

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
