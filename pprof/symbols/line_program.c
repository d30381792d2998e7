#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/line_program.h"

struct row {
    uint64_t address;
    struct source_position position;
};

struct machine {
    struct line_table *table;
    const struct elf_file *file;
    struct cursor code;
    struct cursor operand_counts; /* of the standard opcodes, from 1 */
    uint64_t instruction_size;
    int line_base;
    unsigned line_range;
    unsigned first_special;

    struct row row;
    struct row previous;
    bool has_previous;
    bool is_discarded;
};

static bool read_header(struct machine *machine, struct cursor header)
{
    uint64_t length = section_number(&header, 4);
    size_t offset_size = length == UINT32_MAX ? 8 : 4;
    if (offset_size == 8)
        length = section_number(&header, 8);
    header.end = section_from(header, length).at;
    uint64_t version = section_number(&header, 2);
    if (version >= 5)
        section_number(&header, 2); /* the sizes of addresses and segment selectors */
    uint64_t header_length = section_number(&header, offset_size);
    machine->code = section_from(header, header_length);
    machine->instruction_size = section_number(&header, 1);
    uint64_t operations_per_instruction = version >= 4 ? section_number(&header, 1) : 1;
    section_number(&header, 1); /* whether rows start statements */
    machine->line_base = (int)(section_number(&header, 1) ^ 0x80) - 0x80;
    machine->line_range = (unsigned)section_number(&header, 1);
    machine->first_special = (unsigned)section_number(&header, 1);
    machine->operand_counts = header;
    return !header.failed && version >= 2 && version <= 5 && operations_per_instruction <= 1 &&
           machine->line_range > 0;
}

static void start_sequence(struct machine *machine)
{
    machine->row = (struct row){.position = {.file = 1, .line = 1}};
    machine->has_previous = false;
}

/* A row holds until the next one. */
static void emit_row(struct machine *machine)
{
    struct line_table *table = machine->table;
    /* The sequences of discarded functions start outside the code and may run into it. */
    if (!machine->has_previous) {
        machine->is_discarded = !elf_file_has_code_at(machine->file, machine->row.address);
    } else if (!machine->is_discarded && machine->previous.address < machine->row.address) {
        range_map_add(&table->by_address, machine->previous.address, machine->row.address,
                      table->positions.count);
        LIST_APPEND(table->positions, machine->previous.position);
    }
    machine->previous = machine->row;
    machine->has_previous = true;
}

static void advance(struct machine *machine, uint64_t instructions)
{
    machine->row.address += instructions * machine->instruction_size;
}

/* A signed LEB128 number, modulo 2 to the 64. */
static uint64_t read_signed(struct cursor *code)
{
    const unsigned char *start = code->at;
    uint64_t value = decode_uint(code);
    size_t bits = 7 * (size_t)(code->at - start);
    bool is_negative = bits > 0 && bits < 64 && value >> (bits - 1);
    return is_negative ? value | UINT64_MAX << bits : value;
}

static void run_extended(struct machine *machine)
{
    struct cursor operation = decode_bytes(&machine->code);
    uint64_t opcode = section_number(&operation, 1);
    if (opcode == DW_LNE_set_address) {
        machine->row.address = section_number(&operation, cursor_left(&operation));
    } else if (opcode == DW_LNE_end_sequence) {
        emit_row(machine);
        start_sequence(machine);
    }
}

static void run_standard(struct machine *machine, unsigned opcode)
{
    struct cursor *code = &machine->code;
    switch (opcode) {
    case DW_LNS_copy:
        emit_row(machine);
        break;
    case DW_LNS_advance_pc:
        advance(machine, decode_uint(code));
        break;
    case DW_LNS_const_add_pc:
        advance(machine, (255 - machine->first_special) / machine->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        machine->row.address += section_number(code, 2);
        break;
    case DW_LNS_advance_line:
        machine->row.position.line += (unsigned)read_signed(code);
        break;
    case DW_LNS_set_file:
        machine->row.position.file = decode_uint(code);
        break;
    default: {
        struct cursor count = section_from(machine->operand_counts, opcode - 1);
        for (uint64_t operands = section_number(&count, 1); operands > 0; operands--)
            decode_uint(code);
    }
    }
}

static void run_special(struct machine *machine, unsigned number)
{
    advance(machine, number / machine->line_range);
    machine->row.position.line += (unsigned)machine->line_base + number % machine->line_range;
    emit_row(machine);
}

void line_program_run(struct line_table *table, const struct elf_file *file, uint64_t offset)
{
    struct machine machine = {.table = table, .file = file};
    if (!read_header(&machine, section_from(elf_file_debug_section(file, "line"), offset)))
        return;
    start_sequence(&machine);
    while (cursor_left(&machine.code) > 0) {
        unsigned opcode = *machine.code.at++;
        if (opcode == 0)
            run_extended(&machine);
        else if (opcode < machine.first_special)
            run_standard(&machine, opcode);
        else
            run_special(&machine, opcode - machine.first_special);
    }
    range_map_sort(&table->by_address);
}

#endif
