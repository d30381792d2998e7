#include "lib/core/frame_rule.h"

#ifdef __x86_64__
#include <string.h>

#include "lib/base/loaded.h"
#include "lib/format/decode.h"

#define MOST_REMEMBERED_ROWS 8

/* The numbers below are DWARF's, and those of the Linux Standard Base for .eh_frame. */
enum {
    REGISTER_RBP = 6,
    REGISTER_RSP = 7,
    REGISTER_RETURN = 16,
    OPERATION_DEREF = 0x06,
    OPERATION_BREG_RBP = 0x76,
    ENCODING_SDATA4_FROM_HEADER = 0x3b,
    ENCODING_SDATA4_FROM_HERE = 0x1b,
};

enum instruction {
    CFA_NOP,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2,
    CFA_ADVANCE_4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_GNU_ARGS_SIZE = 0x2e,
    /* These have an operand in their low six bits. */
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

/* Where a register is, if not at an offset from the frame's end. */
#define UNCHANGED 0
#define ELSEWHERE 1
#define AT_FRAME_POINTER 2

struct row {
    enum frame_base base;
    int64_t offset, frame_pointer_at, return_address_at;
};

struct interpreter {
    uint64_t code_factor;
    int64_t data_factor;
    unsigned address_encoding;
    bool has_augmentation, is_signal;
    uintptr_t location, target;
    struct row row, initial, remembered[MOST_REMEMBERED_ROWS];
    unsigned remembered_count;
};

static uint64_t read_fixed(struct cursor *in, size_t size)
{
    uint64_t value = 0;
    if (cursor_left(in) < size) {
        cursor_fail(in);
        return 0;
    }
    memcpy(&value, in->at, size);
    in->at += size;
    return value;
}

static int64_t read_signed(struct cursor *in)
{
    const unsigned char *start = in->at;
    uint64_t value = decode_uint(in);
    size_t bits = 7 * (size_t)(in->at - start);
    return (int64_t)(bits && bits < 64 && value >> (bits - 1) ? value | ~UINT64_C(0) << bits
                                                              : value);
}

/* Whatever it is relative to. */
static uint64_t read_encoded(struct cursor *in, unsigned encoding)
{
    static const unsigned char sizes[8] = {8, 0, 2, 4, 8};
    return (encoding & 7) == 1 ? decode_uint(in) : read_fixed(in, sizes[encoding & 7]);
}

static enum frame_base base_of(uint64_t number)
{
    if (number == REGISTER_RSP)
        return BASE_STACK_POINTER;
    return number == REGISTER_RBP ? BASE_FRAME_POINTER : BASE_UNKNOWN;
}

static void place_register(struct row *row, uint64_t number, int64_t where)
{
    if (number == REGISTER_RBP)
        row->frame_pointer_at = where;
    else if (number == REGISTER_RETURN)
        row->return_address_at = where;
}

/* The linker's, for the stubs of its linkage table. Each has 16 bytes, and pushes one word. */
static bool define_for_stub(struct row *row, struct cursor expression, uintptr_t address)
{
    static const unsigned char stub[] = {0x77, 8,    0x80, 0,    0x3f, 0x1a,
                                         0x3b, 0x2a, 0x33, 0x24, 0x22};
    const size_t literal_at = 6, literal_zero = 0x30;
    if (cursor_left(&expression) != sizeof stub)
        return false;
    for (size_t i = 0; i < sizeof stub; i++)
        if (i != literal_at && expression.at[i] != stub[i])
            return false;
    row->base = BASE_STACK_POINTER;
    row->offset = address % 16 + literal_zero >= expression.at[literal_at] ? 16 : 8;
    return true;
}

/* gcc writes these two expressions for a function that aligns its stack. */
static void define_by_expression(struct row *row, struct cursor expression, uintptr_t address)
{
    if (define_for_stub(row, expression, address))
        return;
    bool uses_frame_pointer = read_fixed(&expression, 1) == OPERATION_BREG_RBP;
    row->offset = read_signed(&expression);
    bool is_load = read_fixed(&expression, 1) == OPERATION_DEREF && !cursor_left(&expression);
    row->base = uses_frame_pointer && is_load ? BASE_REALIGNED : BASE_UNKNOWN;
}

static int64_t place_by_expression(struct cursor expression)
{
    bool is_at_frame_pointer =
        cursor_left(&expression) == 2 && read_fixed(&expression, 2) == OPERATION_BREG_RBP;
    return is_at_frame_pointer ? AT_FRAME_POINTER : ELSEWHERE;
}

static int64_t scaled(const struct interpreter *state, uint64_t value)
{
    return (int64_t)(value * (uint64_t)state->data_factor);
}

static void move_register(struct interpreter *state, struct cursor *in, unsigned instruction,
                          uint64_t number)
{
    int64_t where = instruction == CFA_SAME_VALUE ? UNCHANGED : ELSEWHERE;
    if (instruction == CFA_OFFSET_EXTENDED)
        where = scaled(state, decode_uint(in));
    else if (instruction == CFA_OFFSET_EXTENDED_SF)
        where = scaled(state, (uint64_t)read_signed(in));
    else if (instruction == CFA_EXPRESSION)
        where = place_by_expression(decode_bytes(in));
    else if (instruction == CFA_REGISTER)
        decode_uint(in);
    else if (instruction == CFA_RESTORE_EXTENDED)
        where = number == REGISTER_RBP ? state->initial.frame_pointer_at
                                       : state->initial.return_address_at;
    place_register(&state->row, number, where);
}

static void execute_long(struct interpreter *state, struct cursor *in, unsigned instruction)
{
    struct row *row = &state->row;
    switch (instruction) {
    case CFA_NOP:
        break;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        state->location += state->code_factor * read_fixed(in, 1U << (instruction - CFA_ADVANCE_1));
        break;
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
    case CFA_RESTORE_EXTENDED:
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
    case CFA_REGISTER:
    case CFA_EXPRESSION:
        move_register(state, in, instruction, decode_uint(in));
        break;
    case CFA_REMEMBER_STATE:
        if (state->remembered_count == MOST_REMEMBERED_ROWS)
            cursor_fail(in);
        else
            state->remembered[state->remembered_count++] = *row;
        break;
    case CFA_RESTORE_STATE:
        if (state->remembered_count == 0)
            cursor_fail(in);
        else
            *row = state->remembered[--state->remembered_count];
        break;
    case CFA_DEF_CFA:
        row->base = base_of(decode_uint(in));
        row->offset = (int64_t)decode_uint(in);
        break;
    case CFA_DEF_CFA_SF:
        row->base = base_of(decode_uint(in));
        row->offset = scaled(state, (uint64_t)read_signed(in));
        break;
    case CFA_DEF_CFA_REGISTER:
        row->base = base_of(decode_uint(in));
        break;
    case CFA_DEF_CFA_OFFSET:
        row->offset = (int64_t)decode_uint(in);
        break;
    case CFA_DEF_CFA_OFFSET_SF:
        row->offset = scaled(state, (uint64_t)read_signed(in));
        break;
    case CFA_DEF_CFA_EXPRESSION:
        define_by_expression(row, decode_bytes(in), state->target);
        break;
    case CFA_GNU_ARGS_SIZE:
        decode_uint(in);
        break;
    default:
        cursor_fail(in);
    }
}

/* Stops at the row for `address`. False for an instruction that is unknown or malformed. */
static bool execute(struct interpreter *state, struct cursor in, uintptr_t address)
{
    while (cursor_left(&in) && state->location <= address) {
        unsigned instruction = *in.at++, operand = instruction & 0x3f;
        if (instruction >= CFA_RESTORE)
            move_register(state, &in, CFA_RESTORE_EXTENDED, operand);
        else if (instruction >= CFA_OFFSET)
            move_register(state, &in, CFA_OFFSET_EXTENDED, operand);
        else if (instruction >= CFA_ADVANCE)
            state->location += state->code_factor * operand;
        else
            execute_long(state, &in, instruction);
    }
    return !in.failed;
}

/* Failed unless all of it lies in the module. */
static struct cursor span_in(const struct dl_phdr_info *module, uintptr_t start, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)start;
    if (size && loaded_holds(module, start) && loaded_holds(module, start + size - 1))
        return (struct cursor){.at = bytes, .end = bytes + size};
    return (struct cursor){.failed = true};
}

static struct cursor entry_at(const struct dl_phdr_info *module, uintptr_t start)
{
    struct cursor length = span_in(module, start, 4);
    return span_in(module, start + 4, read_fixed(&length, 4));
}

static bool read_common_entry(struct interpreter *state, struct cursor in)
{
    if (!in.at || read_fixed(&in, 4) != 0 || read_fixed(&in, 1) > 3)
        return false;
    const unsigned char *letters = in.at;
    while (read_fixed(&in, 1))
        continue;
    state->code_factor = decode_uint(&in);
    state->data_factor = read_signed(&in);
    if (decode_uint(&in) != REGISTER_RETURN || in.failed || (*letters && *letters != 'z'))
        return false;
    state->has_augmentation = *letters == 'z';
    struct cursor data = state->has_augmentation ? decode_bytes(&in) : in;
    for (; *letters; letters++) {
        if (*letters == 'R')
            state->address_encoding = (unsigned)read_fixed(&data, 1);
        else if (*letters == 'P')
            read_encoded(&data, (unsigned)read_fixed(&data, 1));
        else if (*letters == 'L')
            read_fixed(&data, 1);
        state->is_signal |= *letters == 'S';
    }
    bool understood = execute(state, in, UINTPTR_MAX);
    state->initial = state->row;
    return understood;
}

struct index_row {
    int32_t start, entry; /* from the index's header */
};

/* The last function that starts at or before the address. */
static const struct index_row *search_index(const struct dl_phdr_info *module, uintptr_t header,
                                            uintptr_t address)
{
    struct cursor in = span_in(module, header, 12);
    /* Version 1, with 4-byte fields and a sorted table, as every linker writes it. */
    uint64_t usual =
        1 | ENCODING_SDATA4_FROM_HERE << 8 | 3 << 16 | ENCODING_SDATA4_FROM_HEADER << 24;
    if (read_fixed(&in, 4) != usual)
        return NULL;
    size_t first = 0, end = read_fixed(&in, 8) >> 32;
    const struct index_row *rows =
        (const void *)span_in(module, header + 12, end * sizeof *rows).at;
    while (rows && first < end) {
        size_t middle = first + (end - first) / 2;
        if (header + (uintptr_t)rows[middle].start <= address)
            first = middle + 1;
        else
            end = middle;
    }
    return first ? &rows[first - 1] : NULL;
}

static bool find_row(struct interpreter *state, const struct dl_phdr_info *module, uintptr_t header,
                     uintptr_t address)
{
    const struct index_row *function = search_index(module, header, address);
    if (!function)
        return false;
    struct cursor in = entry_at(module, header + (uintptr_t)function->entry);
    uintptr_t common = (uintptr_t)in.at;
    common -= read_fixed(&in, 4);
    if (in.failed || !read_common_entry(state, entry_at(module, common)))
        return false;
    state->target = address;
    state->location = header + (uintptr_t)function->start;
    read_encoded(&in, state->address_encoding);
    if (address - state->location >= read_encoded(&in, state->address_encoding))
        return false;
    if (state->has_augmentation)
        decode_bytes(&in);
    return state->is_signal || execute(state, in, address);
}

static struct frame_rule rule_of(const struct row *row)
{
    int64_t saved_at = row->frame_pointer_at;
    bool is_plain = row->base == BASE_REALIGNED ? saved_at == AT_FRAME_POINTER
                                                : saved_at <= 0 && saved_at >= INT16_MIN;
    if (!is_plain || row->return_address_at != -8 || row->offset != (int32_t)row->offset)
        return (struct frame_rule){0};
    return (struct frame_rule){(int32_t)row->offset, (int16_t)saved_at, (uint8_t)row->base};
}

struct frame_rule frame_rule_at(const struct dl_phdr_info *module, uintptr_t return_address)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        struct interpreter state = {0};
        if (segment->p_type == PT_GNU_EH_FRAME &&
            find_row(&state, module, module->dlpi_addr + segment->p_vaddr, return_address - 1))
            return state.is_signal ? (struct frame_rule){.base = BASE_SIGNAL} : rule_of(&state.row);
    }
    return (struct frame_rule){0};
}

#else
struct frame_rule frame_rule_at(const struct dl_phdr_info *module, uintptr_t return_address)
{
    (void)module, (void)return_address;
#ifdef __aarch64__
    /* Its ABI chains the frames through the frame pointer. */
    return (struct frame_rule){16, -16, BASE_FRAME_POINTER};
#else
    return (struct frame_rule){0};
#endif
}
#endif
