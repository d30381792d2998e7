#include "lib/java/bytecode/instructions.h"

#include "lib/base/compiler.h"

/* All that have operands of a fixed size. */
static const struct {
    uint8_t first, last, size;
    bool branches;
} fixed[] = {
    {16, 16, 1, false},   /* bipush */
    {17, 17, 2, false},   /* sipush */
    {18, 18, 1, false},   /* ldc */
    {19, 20, 2, false},   /* ldc_w, ldc2_w */
    {21, 25, 1, false},   /* loads */
    {54, 58, 1, false},   /* stores */
    {132, 132, 2, false}, /* iinc */
    {153, 168, 2, true},  /* if*, goto, jsr */
    {169, 169, 1, false}, /* ret */
    {178, 184, 2, false}, /* fields and plain calls */
    {185, 186, 4, false}, /* invokeinterface, invokedynamic */
    {187, 187, 2, false}, /* new */
    {188, 188, 1, false}, /* newarray */
    {189, 189, 2, false}, /* anewarray */
    {192, 193, 2, false}, /* checkcast, instanceof */
    {197, 197, 3, false}, /* multianewarray */
    {198, 199, 2, true},  /* ifnull, ifnonnull */
    {200, 201, 4, true},  /* goto_w, jsr_w */
};

#define LAST_OPCODE 201

static size_t size_of_switch(unsigned opcode, struct bytes in)
{
    take_bytes(&in, 4);
    int64_t first = (int32_t)take_number(&in, 4);
    int64_t count = opcode == OP_LOOKUPSWITCH ? first : (int32_t)take_number(&in, 4) - first + 1;
    if (count < 0 || count > LARGEST_U2)
        return SIZE_MAX;
    return (size_t)(opcode == OP_LOOKUPSWITCH ? 8 + 8 * count : 12 + 4 * count);
}

struct instruction take_instruction(struct bytes code, struct bytes *in)
{
    struct instruction instruction = {.at = (uint32_t)(in->at - code.at)};
    unsigned opcode = instruction.opcode = (uint8_t)take_number(in, 1);
    size_t size = opcode > LAST_OPCODE ? SIZE_MAX : 0;
    for (size_t i = 0; i < LENGTH_OF(fixed) && fixed[i].first <= opcode; i++)
        if (opcode <= fixed[i].last) {
            size = fixed[i].size;
            instruction.branch_size = fixed[i].branches ? fixed[i].size : 0;
        }
    if (is_switch(&instruction)) {
        take_bytes(in, switch_padding(instruction.at));
        size = size_of_switch(opcode, *in);
    } else if (opcode == OP_WIDE) {
        size = bytes_left(*in) && *in->at == OP_IINC ? 5 : 3;
    }
    instruction.operands = take_bytes(in, size);
    return instruction;
}
