/* Functions with awkward beginnings, and a caller that counts on every register. */
.macro function name
    .p2align 4
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
.endm
.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

    .data
value:
    .quad 41
callee:
    .quad tiny

    .text
function tiny
    lea 1(%rdi), %eax
    ret
end tiny

function marked
    endbr64
    lea 1(%rdi), %eax
    ret
end marked

function relative
    cmpb $41, value(%rip)
    sete %al
    movzbl %al, %eax
    add %edi, %eax
    ret
end relative

function branches_at_once
    test %edi, %edi
    jz 1f
    lea 1(%rdi), %eax
    ret
1:  mov $1, %eax
    ret
end branches_at_once

function jumps_at_once
    jmp tiny
end jumps_at_once

function calls_at_once
    push %rbx
    .cfi_def_cfa_offset 16
    call tiny
    pop %rbx
    .cfi_def_cfa_offset 8
    ret
end calls_at_once

function calls_through_slot
    push %rbx
    .cfi_def_cfa_offset 16
    call *callee(%rip)
    pop %rbx
    .cfi_def_cfa_offset 8
    ret
end calls_through_slot

function returns_into_start
    push %rbx
    .cfi_def_cfa_offset 16
    call *%rsi
    pop %rbx
    .cfi_def_cfa_offset 8
    ret
end returns_into_start

function loops_into_start
    xor %eax, %eax
1:  inc %eax
    dec %edi
    jns 1b
    ret
end loops_into_start

function loops_to_start
    rol %edi
    jc loops_to_start
    ror %edi
    lea 1(%rdi), %eax
    ret
end loops_to_start

function table_into_start
    xor %eax, %eax
1:  inc %eax
    dec %edi
    sets %cl
    movzbl %cl, %ecx
    lea distances(%rip), %rdx
    movslq (%rdx,%rcx,4), %rcx
    add %rdx, %rcx
    jmp *%rcx
2:  ret
end table_into_start
    .section .rodata
    .p2align 2
distances:
    .long 1b - distances, 2b - distances

    .text
function pointers_into_start
    xor %eax, %eax
1:  inc %eax
    dec %edi
    sets %cl
    movzbl %cl, %ecx
    lea pointers(%rip), %rdx
    jmp *(%rdx,%rcx,8)
2:  ret
end pointers_into_start
    .section .data.rel.ro, "aw"
    .p2align 3
pointers:
    .quad 1b, 2b

    .text
function cold_into_start
    xor %eax, %eax
1:  inc %eax
    dec %edi
    jns cold_into_start.cold
    ret
end cold_into_start
function cold_into_start.cold
    jmp 1b
    .nops 4
end cold_into_start.cold

function crowded
    lea 1(%rdi), %eax
    ret
end crowded
    .globl unaligned
    .type unaligned, @function
unaligned:
    .cfi_startproc
    mov %edi, %eax
    add $1, %eax
    ret
end unaligned

    .p2align 4
    .globl without_table
    .type without_table, @function
without_table:
    mov %edi, %eax
    add $1, %eax
    ret
    .size without_table, . - without_table

function holds_data
    mov %edi, %eax
    add $1, %eax
    ret
    .byte 6, 6
end holds_data

function touches_nothing
    .nops 5
    ret
end touches_nothing

/* Loads the registers and flags from the 10 words at %rdi, calls, and stores them there again. */
#define REGISTERS %rax, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10, %r11
function call_with_registers
    push %rbx
    .cfi_def_cfa_offset 16
    .cfi_offset %rbx, -16
    mov %rdi, %rbx
    .set place, 0
    .irp register, REGISTERS
    mov place(%rbx), \register
    .set place, place + 8
    .endr
    push place(%rbx)
    popf
    call touches_nothing
    pushf
    pop place(%rbx)
    .set place, 0
    .irp register, REGISTERS
    mov \register, place(%rbx)
    .set place, place + 8
    .endr
    pop %rbx
    .cfi_def_cfa_offset 8
    ret
end call_with_registers

.macro call_with_vectors name, kind, size, numbers:vararg
function \name
    .irp number, \numbers
    vmovups \number * \size(%rdi), %\kind\number
    .endr
    call touches_nothing
    .irp number, \numbers
    vmovups %\kind\number, \number * \size(%rdi)
    .endr
    ret
end \name
.endm
#define FIRST_16 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
call_with_vectors call_with_ymm, ymm, 32, FIRST_16
call_with_vectors call_with_zmm, zmm, 64, FIRST_16, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

    .section .note.GNU-stack, "", @progbits
