/* The ways into and out of a patched function. gcc keeps values in any register that it knows a
 * callee to leave alone, so these keep them all, and the flags. The 128 bytes below the stack
 * pointer are safe from signals.
 *
 * This file has no note of CET on purpose: shadow stacks would refuse the stubs. */
#include "lib/patch/stubs.h"

.macro save register
    push \register
    .cfi_adjust_cfa_offset 8
.endm

.macro restore register
    pop \register
    .cfi_adjust_cfa_offset -8
.endm

.macro grow bytes
    lea -(\bytes)(%rsp), %rsp
    .cfi_adjust_cfa_offset \bytes
.endm

/* With %rax on the stack already. It and the rest take SAVED bytes. */
#define SAVED 80
.macro call_with_registers_kept quick
    lahf
    seto %al
    .irp register, %rax, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10, %r11
    save \register
    .endr
    lea SAVED(%rsp), %rdi
    call \quick
    test %al, %al
    jz 2f
1:  .cfi_remember_state
    .irp register, %r11, %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx, %rax
    restore \register
    .endr
    add $0x7f, %al
    sahf
    restore %rax
.endm

.macro otherwise_call slow
2:  .cfi_restore_state
    lea SAVED(%rsp), %rdi
    lea \slow(%rip), %rsi
    call call_with_vectors_kept
    jmp 1b
.endm

.macro function name
    .p2align 5
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text

/* The trampoline has pushed its struct patch. */
function gate_enter
    .cfi_def_cfa_offset 16
    grow 8
    save %rax
    call_with_registers_kept enter_quickly
    grow -24
    jmp *-24(%rsp)
    otherwise_call enter_slowly
end_function gate_enter

/* In place of a stub, for a call that keeps its return address. */
function gate_pass
    .cfi_def_cfa_offset 0
    grow 8
    jmp *-8(%rsp)
end_function gate_pass

/* The stub has the true return address in %rax, and %rax below the stack pointer. */
function gate_leave
    .cfi_def_cfa_offset 0
    .cfi_register %rip, %rax
    save %rax
    .cfi_offset %rip, -8
    grow 8
    call_with_registers_kept leave_quickly
    ret
    otherwise_call leave_slowly
end_function gate_leave

/* Calls %rsi with %rdi. The space is for the x87, SSE, AVX and AVX-512 registers. */
#define STATE_SIZE 2688
#define STATE_HEADER 512
function call_with_vectors_kept
    save %rbp
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $STATE_SIZE, %rsp
    and $-64, %rsp
    xor %edx, %edx
    mov gate_state_mask(%rip), %eax
    test %eax, %eax
    jz 1f
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    mov %rdx, STATE_HEADER + \offset(%rsp)
    .endr
    xsave64 (%rsp)
    call *%rsi
    xor %edx, %edx
    mov gate_state_mask(%rip), %eax
    xrstor64 (%rsp)
    jmp 2f
1:  fxsave64 (%rsp)
    call *%rsi
    fxrstor64 (%rsp)
2:  leave
    .cfi_def_cfa %rsp, 8
    ret
end_function call_with_vectors_kept

/* To an unwinder a stub is a frame of no size, whose return address is in its record. If
 * stub_personality() has just put the true address back, that is the answer. */
    .section .bss.stub_pool, "aw", @nobits
    .p2align 12
    .globl stub_pool
    .hidden stub_pool
stub_pool:
    .cfi_startproc simple
    .cfi_personality 0x1b, stub_personality
    .cfi_def_cfa %rsp, 0
    .cfi_escape 0x16, 16, 30         /* DW_CFA_val_expression for %rip, of 30 bytes */
    .cfi_escape 0x80, 0              /* DW_OP_breg16 0 */
    .cfi_escape 0x12                 /* DW_OP_dup */
    .cfi_escape 0x09, 256 - STUB_SIZE, 0x1a /* DW_OP_const1s, DW_OP_and */
    .cfi_escape 0x06                 /* DW_OP_deref */
    .cfi_escape 0x0e, STUB_SIGNATURE /* DW_OP_const8u */
    .cfi_escape 0x2e, 0x28, 10, 0    /* DW_OP_ne, DW_OP_bra to the end */
    .cfi_escape 0x09, 256 - STUB_SIZE, 0x1a
    .cfi_escape 0x0c, 0, 0, STUB_POOL_SIZE >> 16, 0 /* DW_OP_const4u */
    .cfi_escape 0x22, 0x06           /* DW_OP_plus, DW_OP_deref */
    .skip STUB_POOL_SIZE
    .cfi_endproc
    .skip STUB_POOL_SIZE

    .section .note.GNU-stack, "", @progbits
