/* Assembler macros for the generated list of names. A jump leaves the arguments and the return
 * address as they are, whatever the function's signature in this MPI. */
#if defined(__x86_64__)
.macro jump_through slot
    endbr64
    lea front_slots + 8 * \slot(%rip), %r11
    jmp *(%r11)
.endm

    .text
first_call:
    .cfi_startproc
    endbr64
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov %r11, %rdi
    call front_resolve
    mov %rax, %r11
    .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
    .cfi_endproc

#elif defined(__aarch64__)
.macro jump_through slot
    adrp x17, front_slots + 8 * \slot
    add x17, x17, :lo12:front_slots + 8 * \slot
    ldar x16, [x17]
    br x16
.endm

    .text
first_call:
    .cfi_startproc
    stp x29, x30, [sp, -80]!
    .cfi_def_cfa_offset 80
    .cfi_offset x29, -80
    .cfi_offset x30, -72
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    mov x0, x17
    bl front_resolve
    mov x16, x0
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    ldp x29, x30, [sp], 80
    br x16
    .cfi_endproc

#else
#error "libprofmpi.so needs x86-64 or AArch64; configure --without-mpi builds the rest"
#endif

.macro table name
    .globl \name
    .hidden \name
    .balign 8
\name:
.endm

    .text
    table front_code_start
    .data
    table front_slots
    .section .rodata.offsets, "a"
    table front_name_offsets
    .section .rodata.names, "a"
    table front_names

/* `name` is what the slot resolves; `symbol` is that or another spelling of it. */
.macro entry slot, symbol, name
    .text
    .globl \symbol
    .type \symbol, %function
    .balign 16
\symbol:
    jump_through \slot
    .size \symbol, . - \symbol
    .data
    .quad first_call
    .section .rodata.names, "a"
1:  .asciz "\name"
    .section .rodata.offsets, "a"
    .long 1b - front_names
.endm

.macro end_of_entries count
    .text
    table front_code_end
    .section .rodata
    table front_slot_count
    .long \count
    .section .note.GNU-stack, "", %progbits
.endm
