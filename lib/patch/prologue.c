#include "lib/patch/prologue.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <string.h>

#include "config.h"
#include "lib/base/compiler.h"
#include "lib/base/hash.h"
#include "lib/patch/instruction.h"

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define UNMOVABLE "its first instructions cannot be moved"

static struct {
    void *library;
    csh handle;
    cs_insn *decoded;
    __typeof__(cs_disasm_iter) *decode;
    uint64_t confirmed[1024]; /* most functions start with the same few instructions */
} capstone;

#define CAPSTONE(function) ((__typeof__(function) *)dlsym(capstone.library, #function))

const char *prologues_begin(void)
{
    capstone.library = dlopen(CAPSTONE_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (!capstone.library)
        return CAPSTONE_SONAME " cannot be loaded; install capstone, as in libcapstone-dev";
    capstone.decode = CAPSTONE(cs_disasm_iter);
    if (!capstone.decode || CAPSTONE(cs_open)(CS_ARCH_X86, CS_MODE_64, &capstone.handle) ||
        CAPSTONE(cs_option)(capstone.handle, CS_OPT_DETAIL, CS_OPT_ON) ||
        !(capstone.decoded = CAPSTONE(cs_malloc)(capstone.handle)))
        return CAPSTONE_SONAME " cannot decode x86-64; install a complete capstone";
    return NULL;
}

void prologues_end(void)
{
    if (capstone.decoded)
        CAPSTONE(cs_free)(capstone.decoded, 1);
    if (capstone.handle)
        CAPSTONE(cs_close)(&capstone.handle);
    if (capstone.library)
        dlclose(capstone.library);
}

static bool is_in_group(const cs_insn *decoded, unsigned group)
{
    return memchr(decoded->detail->groups, (int)group, decoded->detail->groups_count) != NULL;
}

static bool capstone_agrees(const struct instruction *ours, const uint8_t *code)
{
    const cs_insn *theirs = capstone.decoded;
    uintptr_t address = (uintptr_t)code, target = instruction_target(ours, address);
    if (!capstone.decode(capstone.handle, &code, &(size_t){ours->length}, &(uint64_t){address},
                         capstone.decoded) ||
        theirs->size != ours->length || is_in_group(theirs, CS_GRP_INT) ||
        is_in_group(theirs, CS_GRP_IRET) || theirs->id == X86_INS_UD2 ||
        theirs->id == X86_INS_HLT || theirs->id == X86_INS_POP)
        return false;
    bool leaves = is_in_group(theirs, CS_GRP_JUMP) || is_in_group(theirs, CS_GRP_CALL) ||
                  is_in_group(theirs, CS_GRP_RET);
    const cs_x86 *x86 = &theirs->detail->x86;
    bool is_relative = false;
    for (const cs_x86_op *operand = x86->operands; operand < x86->operands + x86->op_count;
         operand++) {
        if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP)
            is_relative = operand->mem.disp == ours->displacement;
        if (flow_is_direct(ours->flow) &&
            (operand->type != X86_OP_IMM || (uintptr_t)operand->imm != target))
            return false;
    }
    return leaves == (ours->flow != FLOW_ON) && is_relative == (ours->base == BASE_RIP);
}

/* An instruction is moved only if both decoders read it alike. */
static bool is_understood(const struct instruction *instruction, const uint8_t *code)
{
    uint64_t key = instruction->length;
    if (instruction->length >= sizeof key)
        return capstone_agrees(instruction, code);
    memcpy((uint8_t *)&key + 1, code, instruction->length);
    uint64_t *known = &capstone.confirmed[hash_mix(0, key) % LENGTH_OF(capstone.confirmed)];
    if (*known != key && capstone_agrees(instruction, code))
        *known = key;
    return *known == key;
}

struct writer {
    uint8_t *at;
    bool failed;
};

static void put(struct writer *out, const void *bytes, size_t size)
{
    out->at = mempcpy(out->at, bytes, size);
}

/* For the instruction that was put last. */
static void set_distance(struct writer *out, uint8_t *field, uintptr_t target)
{
    int64_t distance = (int64_t)(target - (uintptr_t)out->at);
    out->failed |= distance != (int32_t)distance;
    memcpy(field, &distance, sizeof(int32_t));
}

static void put_jump(struct writer *out, uintptr_t target)
{
    put(out, "\xe9....", JUMP_SIZE);
    set_distance(out, out->at - 4, target);
}

static void put_copy(struct writer *out, const struct instruction *instruction, const uint8_t *code)
{
    uint8_t *start = out->at;
    put(out, code, instruction->length);
    if (instruction->base == BASE_RIP)
        set_distance(out, start + instruction->modrm_at + 1,
                     instruction_target(instruction, (uintptr_t)code));
}

/* The callee must return into the function itself, where unwinders know the way. A real call, whose
 * address is thrown away, keeps the processor's prediction of later returns in step. */
static void put_call(struct writer *out, const struct instruction *instruction, const uint8_t *code)
{
    static const uint8_t start[] = {0xe8, 1,    0,    0,    0, 0xcc, /* call over an int3 */
                                    0x48, 0x8d, 0x64, 0x24, 8,       /* lea 8(%rsp), %rsp */
                                    0xff, 0x35, 0,    0,    0, 0};   /* push N(%rip) */
    put(out, start, sizeof start);
    uint8_t *jump = out->at;
    if (instruction->flow == FLOW_CALL) {
        put_jump(out, instruction_target(instruction, (uintptr_t)code));
    } else {
        out->failed |= instruction->uses_stack_pointer || instruction_extension(instruction) != 2;
        put_copy(out, instruction, code);
        jump[instruction->modrm_at] ^= (0x2 ^ 0x4) << 3; /* from call to jmp */
    }
    jump[-4] = (uint8_t)(out->at - jump);
    put(out, &(uintptr_t){(uintptr_t)code + instruction->length}, sizeof(uintptr_t));
}

static void put_moved(struct writer *out, const struct instruction *instruction,
                      const uint8_t *code)
{
    uintptr_t target = instruction_target(instruction, (uintptr_t)code);
    if (instruction->flow == FLOW_BRANCH) {
        out->failed |= instruction->opcode >> 4 != 0x7 && instruction->opcode >> 4 != 0x0f8;
        put(out, (uint8_t[6]){0x0f, (uint8_t)(0x80 | (instruction->opcode & 0xf))}, 6);
        set_distance(out, out->at - 4, target);
    } else if (instruction->flow == FLOW_JUMP) {
        put_jump(out, target);
    } else if (instruction->flow == FLOW_CALL || instruction->flow == FLOW_INDIRECT_CALL) {
        put_call(out, instruction, code);
    } else {
        put_copy(out, instruction, code);
    }
}

/* A short function's jump may reach into the padding after it. */
static bool is_padding(const uint8_t *code, const uint8_t *end)
{
    for (struct instruction filler; code < end; code += filler.length) {
        size_t to_end_of_line = 16 - (uintptr_t)code % 16;
        if (!instruction_decode(&filler, code, to_end_of_line) ||
            (filler.opcode != 0x90 && filler.opcode != 0x0f1f && filler.opcode != 0xcc))
            return false;
    }
    return true;
}

const char *prologue_move(struct prologue *to, const uint8_t *function, size_t size)
{
    struct writer out = {to->code, false};
    /* This library is not marked for CET, so the loader leaves that off and nothing needs endbr64.
     */
    size_t moved = size > strlen(ENDBR64) && memcmp(function, ENDBR64, strlen(ENDBR64)) == 0
                       ? strlen(ENDBR64)
                       : 0;
    enum flow flow = FLOW_ON;
    while (moved < JUMP_SIZE && (flow == FLOW_ON || flow == FLOW_BRANCH)) {
        struct instruction instruction;
        if (!instruction_decode(&instruction, function + moved, size - moved) ||
            !is_understood(&instruction, function + moved))
            return UNMOVABLE;
        to->last_at = (uint8_t)(out.at - to->code);
        to->last_origin = (uint8_t)moved;
        put_moved(&out, &instruction, function + moved);
        moved += instruction.length;
        flow = instruction.flow;
    }
    if (flow == FLOW_ON || flow == FLOW_BRANCH) {
        to->last_at = (uint8_t)(out.at - to->code);
        to->last_origin = (uint8_t)moved;
        put_jump(&out, (uintptr_t)function + moved);
    } else if (moved < JUMP_SIZE && flow == FLOW_INDIRECT_CALL) {
        return "a call returns into its first bytes";
    } else if (!is_padding(function + moved, function + JUMP_SIZE)) {
        return "it is too short to hold a jump";
    }
    return out.failed ? UNMOVABLE : NULL;
}

size_t prologue_origin(const struct prologue *prologue, size_t offset, size_t *pushed)
{
    /* Only a call has more than one instruction. At its `push` the stack is level again. */
    const size_t level_again = 11;
    size_t before_last = offset < prologue->last_at ? prologue->last_at - offset : 0;
    *pushed = offset > prologue->last_at && offset != prologue->last_at + level_again ? 8 : 0;
    return before_last < prologue->last_origin ? prologue->last_origin - before_last : 0;
}
