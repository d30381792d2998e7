/* The verifier is told the types of the variables at each branch target, as changes from the target
 * before. Ours comes last, where no change can describe it, so each frame is written in full. */
#include <stdlib.h>

#include "lib/java/bytecode/layout.h"

#define LARGEST_TABLE (16 << 20)

enum frame_kind {
    FRAME_ONE_ON_STACK = 64, /* below it, frames with an empty stack; both include their distance */
    FRAME_RESERVED = 128,
    FRAME_FAR_ONE_ON_STACK = 247,
    FRAME_FAR_SAME = 251, /* less drops variables, and more adds them */
    FRAME_FULL = 255,
};

enum type_tag {
    TYPE_TOP,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LONG,
    TYPE_NULL,
    TYPE_UNINITIALISED_THIS,
    TYPE_OBJECT,        /* with a class */
    TYPE_UNINITIALISED, /* with the place of its `new` */
};

struct type {
    uint8_t tag;
    uint16_t detail;
};

struct frames {
    struct layout *layout;
    struct bytes in;
    struct buffer *out;
    struct type *locals; /* with room for as many as the method has slots */
    size_t local_count;
    int64_t old_place, new_place; /* of the frame before */
};

static void add_local(struct frames *frames, struct type type)
{
    if (frames->local_count < frames->layout->token)
        frames->locals[frames->local_count++] = type;
    else
        give_up(frames->layout, MALFORMED_CODE);
}

static struct type type_of_parameter(struct class_file *class, struct bytes type)
{
    switch (*type.at) {
    case 'F':
        return (struct type){TYPE_FLOAT, 0};
    case 'D':
        return (struct type){TYPE_DOUBLE, 0};
    case 'J':
        return (struct type){TYPE_LONG, 0};
    case 'L':
        type = (struct bytes){type.at + 1, type.end - 1, false};
        return (struct type){TYPE_OBJECT, (uint16_t)class_add_class(class, type)};
    case '[':
        return (struct type){TYPE_OBJECT, (uint16_t)class_add_class(class, type)};
    default:
        return (struct type){TYPE_INTEGER, 0};
    }
}

static void add_parameters(struct frames *frames)
{
    const struct method *method = frames->layout->method;
    struct class_file *class = frames->layout->class;
    if (text_is(method->name, "<init>"))
        add_local(frames, (struct type){TYPE_UNINITIALISED_THIS, 0});
    else if (!(method->access & ACCESS_STATIC) && !text_is(method->name, "<clinit>"))
        add_local(frames, (struct type){TYPE_OBJECT, (uint16_t) class->this_class});
    struct bytes descriptor = method->descriptor;
    take_bytes(&descriptor, 1);
    for (struct bytes type; bytes_left(type = take_type(&descriptor));)
        add_local(frames, type_of_parameter(class, type));
}

static struct type take_frame_type(struct frames *frames)
{
    struct type type = {(uint8_t)take_number(&frames->in, 1), 0};
    if (type.tag > TYPE_UNINITIALISED)
        give_up(frames->layout, MALFORMED_CODE);
    if (type.tag >= TYPE_OBJECT)
        type.detail = (uint16_t)take_number(&frames->in, 2);
    if (type.tag == TYPE_UNINITIALISED)
        type.detail = (uint16_t)moved(frames->layout, type.detail);
    return type;
}

static void put_type(struct frames *frames, struct type type, bool is_timed)
{
    if (is_timed && type.tag == TYPE_UNINITIALISED_THIS)
        give_up(frames->layout, MALFORMED_CODE);
    put_number(frames->out, type.tag, 1);
    if (type.tag >= TYPE_OBJECT)
        put_number(frames->out, type.detail, 2);
}

/* All of a frame but its stack. */
static void put_frame(struct frames *frames, uint32_t place, bool is_timed)
{
    put_number(frames->out, FRAME_FULL, 1);
    put_number(frames->out, (uint32_t)(place - frames->new_place - 1), 2);
    frames->new_place = place;

    size_t slots = frames->local_count, token = frames->layout->token;
    for (size_t i = 0; i < frames->local_count; i++)
        slots += frames->locals[i].tag == TYPE_LONG || frames->locals[i].tag == TYPE_DOUBLE;
    if (slots > token || frames->out->size > LARGEST_TABLE) {
        give_up(frames->layout, slots > token ? MALFORMED_CODE : "it has too many variables");
        return;
    }
    size_t unused = is_timed ? token - slots : 0;
    put_number(frames->out, (uint32_t)(frames->local_count + unused + is_timed), 2);
    for (size_t i = 0; i < frames->local_count; i++)
        put_type(frames, frames->locals[i], is_timed);
    if (is_timed) {
        buffer_extend(frames->out, unused); /* TYPE_TOP is 0 */
        put_number(frames->out, TYPE_LONG, 1);
    }
}

static void rewrite_frame(struct frames *frames)
{
    struct bytes *in = &frames->in;
    unsigned kind = take_number(in, 1), added = 0;
    if (kind >= FRAME_RESERVED && kind < FRAME_FAR_ONE_ON_STACK)
        give_up(frames->layout, MALFORMED_CODE);
    frames->old_place += 1 + (kind < FRAME_RESERVED ? kind % 64 : take_number(in, 2));
    if (kind == FRAME_FULL) {
        frames->local_count = 0;
        added = take_number(in, 2);
    } else if (kind >= FRAME_FAR_SAME) {
        added = kind - FRAME_FAR_SAME;
    } else if (kind > FRAME_FAR_ONE_ON_STACK) {
        if (FRAME_FAR_SAME - kind <= frames->local_count)
            frames->local_count -= FRAME_FAR_SAME - kind;
        else
            give_up(frames->layout, MALFORMED_CODE);
    }
    while (added-- > 0 && !in->failed)
        add_local(frames, take_frame_type(frames));

    bool is_timed = frames->old_place >= frames->layout->start;
    put_frame(frames, moved(frames->layout, frames->old_place), is_timed);
    unsigned on_stack = kind == FRAME_FULL
                            ? take_number(in, 2)
                            : kind >= FRAME_ONE_ON_STACK && kind <= FRAME_FAR_ONE_ON_STACK;
    put_number(frames->out, on_stack, 2);
    while (on_stack-- > 0 && !in->failed)
        put_type(frames, take_frame_type(frames), is_timed);
}

void frames_rewrite(struct layout *layout, struct bytes old, unsigned throwable, struct buffer *out)
{
    struct frames frames = {layout, old, out, calloc(layout->token + 1, sizeof(struct type)),
                            0,      -1,  -1};
    if (!frames.locals) {
        out->failed = true;
        return;
    }
    unsigned count = bytes_left(old) ? take_number(&frames.in, 2) : 0;
    put_number(out, count + 1, 2);
    if (count)
        add_parameters(&frames);
    for (; count > 0 && !layout->problem && !frames.in.failed; count--)
        rewrite_frame(&frames);
    if (frames.in.failed || bytes_left(frames.in) || frames.new_place >= layout->handler)
        give_up(layout, MALFORMED_CODE);

    frames.local_count = 0;
    put_frame(&frames, layout->handler, true);
    put_number(out, 1, 2);
    put_type(&frames, (struct type){TYPE_OBJECT, (uint16_t)throwable}, true);
    free(frames.locals);
}
