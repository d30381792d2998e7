/* The length and the operands' places of an x86-64 instruction. Capstone is too slow to read whole
 * libraries at start-up, and does not know every vector instruction. */
#ifndef PATCH_INSTRUCTION_H
#define PATCH_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JUMP_SIZE 5

#define BASE_RSP 4
#define BASE_RBP 5
#define BASE_RIP 16
#define BASE_NONE 17

enum flow {
    FLOW_ON,
    FLOW_BRANCH, /* conditional */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_INDIRECT_JUMP,
    FLOW_INDIRECT_CALL,
    FLOW_RETURN,
};

struct instruction {
    uint8_t length;
    uint8_t flow;
    uint8_t modrm, modrm_at;
    uint8_t base; /* of its memory operand, if that has no index */
    bool is_wide, uses_stack_pointer;
    uint8_t immediate_size;
    uint16_t opcode; /* 0x0fNN in the second map, and 0xffff in later ones */
    int32_t displacement;
    int64_t immediate;
};

/* False for what is no instruction, or does not end within `size` bytes. */
bool instruction_decode(struct instruction *instruction, const uint8_t *code, size_t size);

/* Writes a jump for the place `from`. */
void jump_encode(uint8_t bytes[JUMP_SIZE], uintptr_t from, uintptr_t to);

static inline bool flow_is_direct(unsigned flow)
{
    return flow == FLOW_BRANCH || flow == FLOW_JUMP || flow == FLOW_CALL;
}

static inline unsigned instruction_extension(const struct instruction *instruction)
{
    return instruction->modrm >> 3 & 7;
}

/* Where it goes if it is direct, or else what its operand relative to %rip names. */
static inline uintptr_t instruction_target(const struct instruction *instruction, uintptr_t address)
{
    return address + instruction->length +
           (uintptr_t)(flow_is_direct(instruction->flow) ? instruction->immediate
                                                         : instruction->displacement);
}

#endif
