/* As much about instructions as it takes to move them. */
#ifndef JAVA_BYTECODE_INSTRUCTIONS_H
#define JAVA_BYTECODE_INSTRUCTIONS_H

#include "lib/java/bytecode/bytes.h"

enum opcode {
    OP_LDC_W = 19,
    OP_LLOAD = 22,
    OP_LSTORE = 55,
    OP_IINC = 132,
    OP_TABLESWITCH = 170,
    OP_LOOKUPSWITCH = 171,
    OP_IRETURN = 172,
    OP_RETURN = 177,
    OP_INVOKESPECIAL = 183,
    OP_INVOKESTATIC = 184,
    OP_NEW = 187,
    OP_ATHROW = 191,
    OP_WIDE = 196,
};

struct instruction {
    uint32_t at;
    uint8_t opcode;
    uint8_t branch_size;   /* of its offset, if it is a branch other than a switch */
    struct bytes operands; /* without a switch's padding */
};

/* `in` is the rest of `code`. It fails at an instruction that is unknown or cut off. */
struct instruction take_instruction(struct bytes code, struct bytes *in);

static inline bool is_return(const struct instruction *instruction)
{
    return instruction->opcode >= OP_IRETURN && instruction->opcode <= OP_RETURN;
}

static inline bool is_switch(const struct instruction *instruction)
{
    return instruction->opcode == OP_TABLESWITCH || instruction->opcode == OP_LOOKUPSWITCH;
}

/* The bytes that align the operands of a switch at this place. */
static inline uint32_t switch_padding(uint32_t at)
{
    return 3 - at % 4;
}

#endif
