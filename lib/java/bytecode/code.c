#include "lib/java/bytecode/code.h"

#include <stdlib.h>
#include <string.h>

#include "lib/java/bytecode/instructions.h"
#include "lib/java/bytecode/layout.h"

#define FIRST_VERSION_WITH_FRAMES 50
#define TOKEN_SLOTS 2
#define CALL_SIZE 3
#define HANDLER_ROW_SIZE 8
/* HotSpot never compiles a longer method. */
#define LONGEST_COMPILED 8000

#define TOO_LARGE "it would outgrow the limits of a class file"
#define ODD_CONSTRUCTOR "it has no single place at which its object is initialised"

static bool calls_constructor(const struct class_file *class, struct bytes operands,
                              bool *is_own_or_inherited)
{
    struct bytes method = class_constant(class, take_number(&operands, 2), TAG_METHOD);
    struct bytes owner = class_name(class, take_number(&method, 2));
    struct bytes both = class_constant(class, take_number(&method, 2), TAG_NAME_AND_TYPE);
    const struct bytes names[] = {class_name(class, class->this_class),
                                  class_name(class, class->super_class)};
    for (size_t i = 0; i < 2; i++)
        *is_own_or_inherited |= bytes_left(names[i]) == bytes_left(owner) &&
                                memcmp(names[i].at, owner.at, bytes_left(owner)) == 0;
    return text_is(class_text(class, take_number(&both, 2)), "<init>");
}

/* The verifier lets no handler cover the call of super() or this(), so a timer that was running
 * could not be stopped if that threw. It is the one call of a constructor that follows no `new`. */
static void find_start_of_constructor(struct layout *layout)
{
    size_t unfinished = 0;
    for (struct bytes in = layout->code; bytes_left(in);) {
        struct instruction instruction = take_instruction(layout->code, &in);
        bool is_own = false;
        unfinished += instruction.opcode == OP_NEW;
        if (instruction.opcode != OP_INVOKESPECIAL ||
            !calls_constructor(layout->class, instruction.operands, &is_own))
            continue;
        if (unfinished)
            unfinished--;
        else if (layout->start || !is_own)
            give_up(layout, ODD_CONSTRUCTOR);
        else
            layout->start = (uint32_t)(in.at - layout->code.at);
    }
    if (!layout->start || layout->start == bytes_left(layout->code))
        give_up(layout, ODD_CONSTRUCTOR);
}

static uint32_t size_of_access(const struct layout *layout)
{
    return layout->token > UINT8_MAX ? 4 : 2;
}

static void put_access(const struct layout *layout, enum opcode opcode, struct buffer *out)
{
    if (layout->token > UINT8_MAX)
        put_number(out, OP_WIDE, 1);
    put_number(out, opcode, 1);
    put_number(out, layout->token, size_of_access(layout) / 2);
}

static void put_with_constant(enum opcode opcode, unsigned constant, struct buffer *out)
{
    put_number(out, opcode, 1);
    put_number(out, constant, 2);
}

static void put_leave(const struct layout *layout, const struct timer_constants *constants,
                      struct buffer *out)
{
    put_access(layout, OP_LLOAD, out);
    put_with_constant(OP_INVOKESTATIC, constants->leave, out);
}

/* A branch to the start passes the entry by, and one to a return leads to the exit before it. */
static void plan(struct layout *layout)
{
    uint32_t at = 0, leave_size = size_of_access(layout) + CALL_SIZE;
    size_t old_size = bytes_left(layout->code);
    memset(layout->places, 0xff, old_size * sizeof *layout->places);
    struct bytes in = layout->code;
    while (bytes_left(in)) {
        struct instruction instruction = take_instruction(layout->code, &in);
        if (instruction.at == layout->start)
            at += CALL_SIZE + leave_size;
        layout->places[instruction.at] = at;
        if (is_return(&instruction) && instruction.at < layout->start)
            give_up(layout, ODD_CONSTRUCTOR);
        at += is_return(&instruction)   ? leave_size
              : is_switch(&instruction) ? switch_padding(at)
                                        : 0;
        at += 1 + (uint32_t)bytes_left(instruction.operands);
    }
    layout->places[old_size] = layout->handler = at;
    at += leave_size + 1;
    if (in.failed)
        give_up(layout, MALFORMED_CODE);
    if (at > LARGEST_U2)
        give_up(layout, TOO_LARGE);
    if (at > LONGEST_COMPILED && old_size <= LONGEST_COMPILED &&
        !text_is(layout->method->name, "<clinit>"))
        give_up(layout, "it would become too long for the JIT compiler");
}

/* Control must not pass between the untimed start of a constructor and the rest. */
static uint32_t target_from(struct layout *layout, uint32_t source, int64_t target)
{
    if (target == (int64_t)bytes_left(layout->code))
        give_up(layout, MALFORMED_CODE);
    if ((source < layout->start) != (target < layout->start))
        give_up(layout, ODD_CONSTRUCTOR);
    return moved(layout, target);
}

static void move_branch(struct layout *layout, struct instruction *instruction, size_t size,
                        struct buffer *out)
{
    uint32_t digits = take_number(&instruction->operands, size);
    int64_t old = size == 2 ? (int16_t)digits : (int32_t)digits;
    int64_t offset = (int64_t)target_from(layout, instruction->at, instruction->at + old) -
                     layout->places[instruction->at];
    if (size == 2 && offset != (int16_t)offset)
        give_up(layout, TOO_LARGE);
    put_number(out, (uint32_t)offset, size);
}

static void move_switch(struct layout *layout, struct instruction *instruction, struct buffer *out)
{
    bool has_keys = instruction->opcode == OP_LOOKUPSWITCH;
    buffer_extend(out, switch_padding(layout->places[instruction->at]));
    move_branch(layout, instruction, 4, out);
    put_bytes(out, take_bytes(&instruction->operands, has_keys ? 4 : 8));
    while (bytes_left(instruction->operands)) {
        put_bytes(out, take_bytes(&instruction->operands, has_keys ? 4 : 0));
        move_branch(layout, instruction, 4, out);
    }
}

static void put_code(struct layout *layout, const struct timer_constants *constants,
                     struct buffer *out)
{
    put_number(out, layout->handler + size_of_access(layout) + CALL_SIZE + 1, 4);
    for (struct bytes in = layout->code; bytes_left(in);) {
        struct instruction instruction = take_instruction(layout->code, &in);
        if (instruction.at == layout->start) {
            put_with_constant(OP_LDC_W, constants->number, out);
            put_with_constant(OP_INVOKESTATIC, constants->enter, out);
            put_access(layout, OP_LSTORE, out);
        }
        if (is_return(&instruction))
            put_leave(layout, constants, out);
        put_number(out, instruction.opcode, 1);
        if (is_switch(&instruction))
            move_switch(layout, &instruction, out);
        else if (instruction.branch_size)
            move_branch(layout, &instruction, instruction.branch_size, out);
        else
            put_bytes(out, instruction.operands);
    }
    put_leave(layout, constants, out);
    put_number(out, OP_ATHROW, 1);
}

/* Ours comes last, so it sees only what the method's own let through. */
static void put_handlers(struct layout *layout, struct bytes rows, struct buffer *out)
{
    size_t count = bytes_left(rows) / HANDLER_ROW_SIZE + 1;
    if (count > LARGEST_U2)
        give_up(layout, TOO_LARGE);
    put_number(out, (uint32_t)count, 2);
    while (bytes_left(rows)) {
        uint32_t first = take_number(&rows, 2), end = take_number(&rows, 2);
        if (first < layout->start && end >= layout->start)
            give_up(layout, ODD_CONSTRUCTOR);
        put_number(out, moved(layout, first), 2);
        put_number(out, moved(layout, end), 2);
        put_number(out, target_from(layout, first, take_number(&rows, 2)), 2);
        put_bytes(out, take_bytes(&rows, 2));
    }
    put_number(out, layout->places[layout->start], 2);
    put_number(out, layout->handler, 2);
    put_number(out, layout->handler, 2);
    put_number(out, 0, 2);
}

/* The entry belongs to the first line. Obfuscators leave places inside instructions here. */
static uint32_t moved_for_debugger(struct layout *layout, uint32_t place)
{
    while (place < bytes_left(layout->code) && layout->places[place] == NO_INSTRUCTION)
        place--;
    return place ? moved(layout, place) : 0;
}

static void put_debugging_table(struct layout *layout, struct attribute table, bool has_ranges,
                                struct buffer *out)
{
    size_t start = begin_attribute(out, table.name);
    struct bytes *in = &table.content;
    put_bytes(out, take_bytes(in, 2));
    while (bytes_left(*in)) {
        uint32_t old = take_number(in, 2), first = moved_for_debugger(layout, old);
        put_number(out, first, 2);
        if (has_ranges)
            put_number(out, moved_for_debugger(layout, old + take_number(in, 2)) - first, 2);
        put_bytes(out, take_bytes(in, has_ranges ? 6 : 2));
    }
    if (in->failed)
        give_up(layout, MALFORMED_CODE);
    end_attribute(out, start);
}

/* Others, such as annotations on types, would hold old places. No known JVM reads them. */
static void put_attributes(struct layout *layout, struct bytes *in,
                           const struct timer_constants *constants, struct buffer *out)
{
    size_t count_at = out->size, count = 0;
    put_number(out, 0, 2);
    struct bytes frames = {in->end, in->end, false};
    for (unsigned left = take_number(in, 2); left > 0 && !in->failed; left--) {
        struct attribute attribute = take_attribute(in);
        struct bytes name = class_text(layout->class, attribute.name);
        bool has_ranges =
            text_is(name, "LocalVariableTable") || text_is(name, "LocalVariableTypeTable");
        if (has_ranges || text_is(name, "LineNumberTable")) {
            put_debugging_table(layout, attribute, has_ranges, out);
            count++;
        } else if (text_is(name, "StackMapTable")) {
            frames = attribute.content;
        } else if (layout->class->version > NEWEST_KNOWN_VERSION &&
                   !text_is(name, "RuntimeVisibleTypeAnnotations") &&
                   !text_is(name, "RuntimeInvisibleTypeAnnotations")) {
            give_up(layout, "its code has an attribute that is newer than this profmpi");
        }
    }
    if (layout->class->version >= FIRST_VERSION_WITH_FRAMES) {
        size_t start = begin_attribute(out, constants->stack_map_table);
        frames_rewrite(layout, frames, constants->throwable, out);
        end_attribute(out, start);
        count++;
    }
    set_number(out, count_at, count, 2);
    if (count > LARGEST_U2)
        give_up(layout, TOO_LARGE);
    if (in->failed || bytes_left(*in))
        give_up(layout, MALFORMED_CODE);
}

const char *code_rewrite(struct class_file *class, const struct method *method,
                         const struct timer_constants *constants, struct buffer *out)
{
    struct bytes in = method->code.content;
    struct layout layout = {.class = class, .method = method};
    unsigned stack = take_number(&in, 2);
    /* Our handler has an exception on it too. */
    stack = (stack ? stack : 1) + TOKEN_SLOTS;
    layout.token = take_number(&in, 2);
    layout.code = take_bytes(&in, take_number(&in, 4));
    struct bytes handlers = take_bytes(&in, HANDLER_ROW_SIZE * (size_t)take_number(&in, 2));
    if (in.failed || !bytes_left(layout.code) || bytes_left(layout.code) > LARGEST_U2)
        return MALFORMED_CODE;
    if (stack > LARGEST_U2 || layout.token + TOKEN_SLOTS > LARGEST_U2)
        return TOO_LARGE;
    if (!(layout.places = malloc((bytes_left(layout.code) + 1) * sizeof *layout.places)))
        return "memory ran out";

    if (text_is(method->name, "<init>"))
        find_start_of_constructor(&layout);
    plan(&layout);
    if (!layout.problem) {
        size_t start = begin_attribute(out, method->code.name);
        put_number(out, stack, 2);
        put_number(out, layout.token + TOKEN_SLOTS, 2);
        put_code(&layout, constants, out);
        put_handlers(&layout, handlers, out);
        put_attributes(&layout, &in, constants, out);
        end_attribute(out, start);
    }
    free(layout.places);
    return layout.problem;
}
