#include "lib/patch/instruction.h"

#include <string.h>

#define LONGEST 15
#define LOOK_AHEAD 32
#define LATER_MAP 0xffff

/* What follows each opcode:
 *   .  nothing      m  ModRM            B  ModRM and a byte   Z  ModRM and 2 or 4 bytes
 *   b  a byte       w  2 bytes          z  2 or 4 bytes       v  2, 4 or 8 bytes
 *   j  4 bytes      e  3 bytes          a  an address         g  ModRM, and for `test` a value
 *   p  a prefix     r  a REX prefix     *  another map        x  invalid */
static const char first_map[] = "mmmmbzxxmmmmbzx*"
                                "mmmmbzxxmmmmbzxx"
                                "mmmmbzpxmmmmbzpx"
                                "mmmmbzpxmmmmbzpx"
                                "rrrrrrrrrrrrrrrr"
                                "................"
                                "xx*mppppzZbB...."
                                "bbbbbbbbbbbbbbbb"
                                "BZxBmmmmmmmmmmmm"
                                "..........x....."
                                "aaaa....bz......"
                                "bbbbbbbbvvvvvvvv"
                                "BBw.**BZe.w..bx."
                                "mmmmxxx.mmmmmmmm"
                                "bbbbbbbbjjxb...."
                                "p.pp..gg......mm";
static const char second_map[] = "mmmmx.....x.xm.B"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmxxxxmmmmmmmm"
                                 "......x.*x*xxxxx"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "BBBBmmm.xmxxmmmm"
                                 "jjjjjjjjjjjjjjjj"
                                 "mmmmmmmmmmmmmmmm"
                                 "...mBmxx...mBmmm"
                                 "mmmmmmmmmmBmmmmm"
                                 "mmBmBBBm........"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm";

struct reading {
    const uint8_t *at;
    unsigned rex;
    bool has_short_operand, has_short_address;
};

/* After the first byte of a VEX or EVEX prefix. */
static char read_vector_opcode(struct reading *in, unsigned first)
{
    unsigned map = first == 0xc5 ? 1 : in->at[0] & (first == 0xc4 ? 0x1f : 7);
    in->rex = first == 0xc5 ? 0 : (~in->at[0] >> 5 & 3);
    in->at += first == 0xc5 ? 1 : first == 0xc4 ? 2 : 3;
    unsigned opcode = *in->at++;
    if (map == 1)
        return (char)(opcode == 0x77 ? '.' : second_map[opcode] == 'B' ? 'B' : 'm');
    if (map == 2 || (first == 0x62 && (map == 5 || map == 6)))
        return 'm';
    return map == 3 ? 'B' : 'x';
}

static char read_opcode(struct reading *in, struct instruction *instruction)
{
    unsigned byte = *in->at++;
    char shape = first_map[byte];
    for (int count = 1; (shape == 'p' || shape == 'r') && count < LONGEST; count++) {
        in->rex = shape == 'r' ? byte : 0;
        in->has_short_operand |= byte == 0x66;
        in->has_short_address |= byte == 0x67;
        byte = *in->at++;
        shape = first_map[byte];
    }
    instruction->opcode = (uint16_t)byte;
    if (shape != '*')
        return (char)(byte == 0x8f && *in->at & 0x38 ? 'x' : shape);
    instruction->opcode = LATER_MAP;
    if (byte != 0x0f)
        return read_vector_opcode(in, byte);
    byte = *in->at++;
    if (second_map[byte] != '*') {
        instruction->opcode = (uint16_t)(0x0f00 | byte);
        return second_map[byte];
    }
    in->at++;
    return byte == 0x38 ? 'm' : 'B';
}

static int64_t read_signed(struct reading *in, unsigned size)
{
    uint64_t bits;
    memcpy(&bits, in->at, sizeof bits);
    in->at += size;
    return size ? (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

static void read_operand(struct reading *in, struct instruction *instruction)
{
    unsigned modrm = instruction->modrm = *in->at++, mode = modrm >> 6, base = modrm & 7;
    unsigned high = (in->rex & 1) << 3, size = mode == 1 ? 1 : mode == 2 ? 4 : 0;
    bool has_sib = base == 4 && mode != 3, has_index = false;
    if (has_sib) {
        has_index = (*in->at >> 3 & 7) != 4 || in->rex & 2;
        base = *in->at++ & 7;
    }
    instruction->uses_stack_pointer = (base | high) == BASE_RSP;
    if (mode == 0 && base == 5) {
        size = 4;
        instruction->base = has_sib ? BASE_NONE : BASE_RIP;
    } else if (mode != 3 && !has_index) {
        instruction->base = (uint8_t)(base | high);
    }
    instruction->displacement = (int32_t)read_signed(in, size);
}

static unsigned immediate_size(const struct reading *in, const struct instruction *instruction,
                               char shape)
{
    unsigned usual = in->has_short_operand && !instruction->is_wide ? 2 : 4;
    switch (shape) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'j':
        return 4;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return instruction->is_wide ? 8 : usual;
    case 'a':
        return in->has_short_address ? 4 : 8;
    case 'g':
        return instruction_extension(instruction) > 1 ? 0 : instruction->opcode == 0xf6 ? 1 : usual;
    default:
        return 0;
    }
}

static enum flow flow_of(const struct instruction *instruction)
{
    unsigned opcode = instruction->opcode, extension = instruction_extension(instruction);
    if (opcode >> 4 == 0x7 || opcode >> 4 == 0x0f8 || opcode >> 2 == 0xe0 >> 2 ||
        (opcode == 0xc7 && instruction->modrm == 0xf8))
        return FLOW_BRANCH;
    if (opcode == 0xe9 || opcode == 0xeb)
        return FLOW_JUMP;
    if (opcode == 0xff && extension >= 2 && extension <= 5)
        return extension >= 4 ? FLOW_INDIRECT_JUMP : FLOW_INDIRECT_CALL;
    return opcode == 0xe8 ? FLOW_CALL : opcode == 0xc3 ? FLOW_RETURN : FLOW_ON;
}

bool instruction_decode(struct instruction *instruction, const uint8_t *code, size_t size)
{
    uint8_t padded[LOOK_AHEAD + sizeof(uint64_t)];
    if (size < sizeof padded)
        code = memcpy(memset(padded, 0, sizeof padded), code, size);
    struct reading in = {.at = code};
    *instruction = (struct instruction){.base = BASE_NONE};
    char shape = read_opcode(&in, instruction);
    instruction->is_wide = in.rex & 8;
    if (shape == 'm' || shape == 'B' || shape == 'Z' || shape == 'g') {
        instruction->modrm_at = (uint8_t)(in.at - code);
        read_operand(&in, instruction);
    }
    instruction->immediate_size = (uint8_t)immediate_size(&in, instruction, shape);
    instruction->immediate = read_signed(&in, instruction->immediate_size);
    instruction->length = (uint8_t)(in.at - code);
    instruction->flow = (uint8_t)flow_of(instruction);
    return shape != 'x' && instruction->length <= LONGEST && instruction->length <= size;
}

void jump_encode(uint8_t bytes[JUMP_SIZE], uintptr_t from, uintptr_t to)
{
    uint32_t distance = (uint32_t)(to - from - JUMP_SIZE);
    bytes[0] = 0xe9;
    memcpy(bytes + 1, &distance, sizeof distance);
}
