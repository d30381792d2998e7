#include "lib/patch/survey.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/loaded.h"
#include "lib/core/frame_rule.h"
#include "lib/features/functions/imports.h"
#include "lib/patch/instruction.h"

/* Version 1, with 4-byte fields and a sorted table, as every linker writes it. */
#define USUAL_INDEX 0x3b031b01
#define LONGEST_PLT_ENTRY 16

#define ITEMS(buffer, type) ((type *)(buffer).bytes)
#define ITEM_COUNT(buffer, type) ((buffer).size / sizeof(type))

struct tail_call {
    struct stretch *from;
    uintptr_t to;
};

/* What is known so far of the stretch that is being read. */
struct reading {
    struct stretch *stretch;
    int64_t locals_size;
    bool has_frame_pointer, jumps_by_register, takes_label;
};

static int32_t int32_at(uintptr_t address)
{
    int32_t value;
    memcpy(&value, (const void *)address, sizeof value);
    return value;
}

/* Bytes from the address to the end of its segment, if that has all of these flags; or 0. */
static size_t room_at(const struct survey *survey, uintptr_t address, unsigned flags)
{
    const struct dl_phdr_info *info = &survey->module->info;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t offset = address - info->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_filesz)
            return (segment->p_flags & flags) == flags ? segment->p_filesz - offset : 0;
    }
    return 0;
}

static bool is_code(const struct survey *survey, uintptr_t address)
{
    return address - survey->code < survey->code_size;
}

void survey_mark_target(struct survey *survey, uintptr_t address)
{
    uintptr_t offset = address - survey->code;
    if (offset < survey->code_size)
        ITEMS(survey->targets, uint8_t)[offset / 8] |= (uint8_t)(1U << offset % 8);
}

static bool is_target(const struct survey *survey, uintptr_t address)
{
    uintptr_t offset = address - survey->code;
    return offset >= survey->code_size ||
           ITEMS(survey->targets, uint8_t)[offset / 8] >> offset % 8 & 1;
}

static void read_unwind_index(struct survey *survey, uintptr_t header)
{
    size_t room = room_at(survey, header, PF_R);
    if (room < 12 || int32_at(header) != USUAL_INDEX)
        return;
    size_t count = (uint32_t)int32_at(header + 8);
    for (uintptr_t row = header + 12; count > 0 && row + 8 <= header + room; count--, row += 8) {
        uintptr_t start = header + (uintptr_t)int32_at(row);
        uintptr_t fields = header + (uintptr_t)int32_at(row + 4) + 8;
        /* If the entry gives its start in 4 bytes, so it does its size. */
        if (room_at(survey, fields, PF_R) < 8 || fields + (uintptr_t)int32_at(fields) != start)
            continue;
        struct stretch stretch = {.start = start, .size = (uint32_t)int32_at(fields + 4)};
        if (stretch.size > 0 && stretch.size <= room_at(survey, start, PF_R | PF_X))
            buffer_append(&survey->memory, &stretch, sizeof stretch);
    }
}

bool survey_open(struct survey *survey, const struct loaded_module *module)
{
    *survey = (struct survey){.module = module,
                              .memory = PAGED_BUFFER,
                              .targets = PAGED_BUFFER,
                              .tables = PAGED_BUFFER,
                              .tail_calls = PAGED_BUFFER,
                              .caller_slots = PAGED_BUFFER};
    for (size_t i = 0; i < module->info.dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->info.dlpi_phdr[i];
        uintptr_t start = module->info.dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            read_unwind_index(survey, start);
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        survey->code = survey->code ? survey->code : start;
        survey->code_size = start + segment->p_filesz - survey->code;
    }
    survey->stretches = ITEMS(survey->memory, struct stretch);
    survey->count = ITEM_COUNT(survey->memory, struct stretch);
    return buffer_extend(&survey->targets, survey->code_size / 8 + 1) && !survey->memory.failed;
}

void survey_close(struct survey *survey)
{
    buffer_free(&survey->memory);
    buffer_free(&survey->targets);
    buffer_free(&survey->tables);
    buffer_free(&survey->tail_calls);
    buffer_free(&survey->caller_slots);
}

static int compare_addresses(const void *first, const void *second)
{
    uintptr_t a = *(const uintptr_t *)first, b = *(const uintptr_t *)second;
    return (a > b) - (a < b);
}

static struct stretch *stretch_at(const struct survey *survey, uintptr_t start)
{
    return survey->count ? bsearch(&start, survey->stretches, survey->count,
                                   sizeof *survey->stretches, compare_addresses)
                         : NULL;
}

/* These act for the module that their return address lies in, or return twice. */
static void note_import(void *survey, const char *name, void **slot)
{
    static const char *const names[] = {"dlopen",          "dlmopen", "dlsym",     "dlvsym",
                                        "dl_iterate_phdr", "vfork",   "_setjmp",   "setjmp",
                                        "__sigsetjmp",     "mcount",  "getcontext"};
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        if (*name == *names[i] && strcmp(name, names[i]) == 0)
            buffer_append(&((struct survey *)survey)->caller_slots, &slot, sizeof slot);
}

static bool jumps_to_what_needs_caller(const struct survey *survey,
                                       const struct instruction *instruction, uintptr_t address)
{
    if (instruction->flow != FLOW_INDIRECT_JUMP || instruction->base != BASE_RIP)
        return false;
    for (size_t i = 0; i < ITEM_COUNT(survey->caller_slots, uintptr_t); i++)
        if (ITEMS(survey->caller_slots, uintptr_t)[i] == instruction_target(instruction, address))
            return true;
    return false;
}

static bool is_stub_of_what_needs_caller(const struct survey *survey, uintptr_t address)
{
    struct instruction instruction;
    for (uintptr_t end = address + LONGEST_PLT_ENTRY; address < end;
         address += instruction.length) {
        size_t room = room_at(survey, address, PF_R | PF_X);
        if (!room || !instruction_decode(&instruction, (const uint8_t *)address, room))
            return false;
        if (instruction.flow != FLOW_ON)
            return jumps_to_what_needs_caller(survey, &instruction, address);
    }
    return false;
}

static void follow(struct survey *survey, struct stretch *stretch,
                   const struct instruction *instruction, uintptr_t target)
{
    uintptr_t offset = target - stretch->start;
    bool is_call = instruction->flow == FLOW_CALL;
    if (offset >= stretch->size && !is_call)
        buffer_append(&survey->tail_calls, &(struct tail_call){stretch, target},
                      sizeof(struct tail_call));
    if (offset < JUMP_SIZE || offset >= stretch->size)
        survey_mark_target(survey, target);
    if (offset == 0 && !is_call)
        stretch->problem = "it loops back to its first instruction";
    else if (offset > 0 && offset < stretch->size && is_call)
        stretch->problem = "it calls into its own middle";
}

/* Only the unwind table can say for sure, and it is slow to ask. */
static bool touches_return_address(const struct survey *survey, const struct reading *reading,
                                   const struct instruction *instruction, uintptr_t address)
{
    int32_t place = instruction->displacement;
    bool is_plausible =
        instruction->base == BASE_RSP
            ? (place >= reading->locals_size || place == 0) && place % 8 == 0
            : instruction->base == BASE_RBP && place == 8 && reading->has_frame_pointer;
    if (!is_plausible || !(instruction->is_wide || instruction->opcode == 0xff) ||
        (place == 0 && reading->locals_size > 0 && instruction->opcode != 0x8b))
        return false;
    struct frame_rule rule = frame_rule_at(&survey->module->info, address + 1);
    if (instruction->base == BASE_RSP)
        return rule.base == BASE_STACK_POINTER && rule.offset == place + 8;
    return rule.base == BASE_REALIGNED || (rule.base == BASE_FRAME_POINTER && rule.offset == 16);
}

static void note_address(struct survey *survey, struct reading *reading, uintptr_t address)
{
    survey_mark_target(survey, address);
    reading->takes_label |= address - reading->stretch->start - 1 < reading->stretch->size - 1U;
    if (address % 4 == 0 && room_at(survey, address, PF_R) >= 4 &&
        is_code(survey, address + (uintptr_t)int32_at(address)))
        buffer_append(&survey->tables, &address, sizeof address);
}

static void read_instruction(struct survey *survey, struct reading *reading,
                             const struct instruction *instruction, uintptr_t address)
{
    unsigned opcode = instruction->opcode;
    if (flow_is_direct(instruction->flow)) {
        follow(survey, reading->stretch, instruction, instruction_target(instruction, address));
    } else if (instruction->flow == FLOW_INDIRECT_JUMP) {
        reading->jumps_by_register |= instruction->modrm >= 0xc0;
        reading->stretch->needs_caller |= jumps_to_what_needs_caller(survey, instruction, address);
    } else if (opcode == 0x8d && instruction->base == BASE_RIP) {
        note_address(survey, reading, instruction_target(instruction, address));
    } else if (instruction->immediate_size >= 4 &&
               is_code(survey, (uintptr_t)instruction->immediate)) {
        note_address(survey, reading, (uintptr_t)instruction->immediate);
    } else if ((opcode == 0x81 || opcode == 0x83) && instruction->modrm == 0xec) {
        if (!reading->locals_size)
            reading->locals_size = instruction->immediate; /* sub $N, %rsp */
    } else if (opcode == 0x89 && instruction->modrm == 0xe5) {
        reading->has_frame_pointer = true; /* mov %rsp, %rbp */
    }
    if (touches_return_address(survey, reading, instruction, address))
        reading->stretch->needs_caller = true;
}

static void read_stretch(struct survey *survey, struct stretch *stretch)
{
    struct reading reading = {.stretch = stretch};
    struct instruction instruction;
    uintptr_t address = stretch->start, end = address + stretch->size;
    uintptr_t readable_end = address + room_at(survey, address, PF_R);
    survey_mark_target(survey, address);
    for (; address < end &&
           instruction_decode(&instruction, (const uint8_t *)address, readable_end - address);
         address += instruction.length)
        read_instruction(survey, &reading, &instruction, address);
    if (address != end)
        stretch->problem = "some of its bytes are no instructions";
    else if (reading.jumps_by_register && reading.takes_label)
        stretch->problem = "it computes where it jumps";
}

/* A table of distances ends where the next starts, or with an entry that leads to no code. */
static void read_jump_tables(struct survey *survey)
{
    uintptr_t *tables = ITEMS(survey->tables, uintptr_t);
    size_t count = ITEM_COUNT(survey->tables, uintptr_t);
    if (count)
        qsort(tables, count, sizeof *tables, compare_addresses);
    for (size_t i = 0; i < count; i++) {
        uintptr_t end = tables[i] + room_at(survey, tables[i], PF_R);
        if (i + 1 < count && tables[i + 1] < end)
            end = tables[i + 1];
        for (uintptr_t entry = tables[i], target;
             entry + 4 <= end && is_code(survey, target = tables[i] + (uintptr_t)int32_at(entry));
             entry += 4)
            survey_mark_target(survey, target);
    }
}

/* Tables of addresses need not be found: any word of data that points into the code counts. */
static void read_pointers(struct survey *survey)
{
    const struct dl_phdr_info *info = &survey->module->info;
    bool is_moved = info->dlpi_addr != 0;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R) ||
            (is_moved && !(segment->p_flags & PF_W)))
            continue;
        uintptr_t start = info->dlpi_addr + segment->p_vaddr, end = start + segment->p_filesz;
        for (uintptr_t word = start + -start % 8; word + 8 <= end; word += 8)
            survey_mark_target(survey, __atomic_load_n((const uintptr_t *)word, __ATOMIC_RELAXED));
    }
}

/* After a tail call, the callee finds its caller's return address. */
static void follow_tail_calls(struct survey *survey)
{
    const struct tail_call *calls = ITEMS(survey->tail_calls, struct tail_call);
    for (bool is_first = true, changed = true; changed; is_first = false) {
        changed = false;
        for (size_t i = 0; i < ITEM_COUNT(survey->tail_calls, struct tail_call); i++) {
            if (calls[i].from->needs_caller)
                continue;
            const struct stretch *callee = stretch_at(survey, calls[i].to);
            calls[i].from->needs_caller =
                (callee && callee->needs_caller) ||
                (is_first && is_stub_of_what_needs_caller(survey, calls[i].to));
            changed |= calls[i].from->needs_caller;
        }
    }
}

bool survey_run(struct survey *survey)
{
    imports_visit(&survey->module->info, note_import, survey);
    for (size_t i = 0; i < survey->count; i++)
        read_stretch(survey, &survey->stretches[i]);
    read_jump_tables(survey);
    read_pointers(survey);
    follow_tail_calls(survey);
    return !survey->tables.failed && !survey->tail_calls.failed && !survey->caller_slots.failed;
}

const char *survey_problem(const struct survey *survey, uintptr_t address, size_t *size)
{
    const struct stretch *stretch = stretch_at(survey, address);
    if (!stretch)
        return "it has no unwind table";
    if (stretch->problem)
        return stretch->problem;
    if (stretch->needs_caller)
        return "it needs its return address";
    struct frame_rule rule = frame_rule_at(&survey->module->info, address + 1);
    if (rule.base != BASE_STACK_POINTER || rule.offset != 8 || rule.saved_at != 0)
        return "it is not entered by a call";
    for (size_t offset = 1; offset < JUMP_SIZE; offset++)
        if (is_target(survey, address + offset))
            return offset < stretch->size ? "something jumps into its first bytes"
                                          : "it is too short to hold a jump";
    *size = stretch->size;
    return NULL;
}
