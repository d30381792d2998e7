#include "lib/java/bytecode/class_file.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/compiler.h"

#define MAGIC 0xcafebabe
#define HEADER_SIZE 8
#define MALFORMED "its class file is malformed"

/* By tag; 0 for an unknown one. A text follows the length that is given here. */
static const uint8_t constant_sizes[] = {
    [TAG_UTF8] = 2, [3] = 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, [15] = 3, 2, 4, 4, 2, 2};

static const char *index_constants(struct class_file *class, struct bytes *in)
{
    class->constant_count = take_number(in, 2);
    class->constant_offsets = calloc(class->constant_count + 1, sizeof(uint32_t));
    if (!class->constant_offsets)
        return "memory ran out";
    class->constants.at = in->at;
    for (unsigned i = 1; i < class->constant_count && !in->failed; i++) {
        class->constant_offsets[i] = (uint32_t)(in->at - class->whole.at);
        unsigned tag = take_number(in, 1);
        if (tag >= LENGTH_OF(constant_sizes) || !constant_sizes[tag])
            return class->version > NEWEST_KNOWN_VERSION
                       ? "its class has a kind of constant that is newer than this profmpi"
                       : MALFORMED;
        take_bytes(in, tag == TAG_UTF8 ? take_number(in, 2) : constant_sizes[tag]);
        i += tag == TAG_LONG || tag == TAG_DOUBLE;
    }
    class->constants.end = in->at;
    return NULL;
}

struct attribute take_attribute(struct bytes *in)
{
    struct attribute attribute = {.whole.at = in->at};
    attribute.name = take_number(in, 2);
    attribute.content = take_bytes(in, take_number(in, 4));
    attribute.whole.end = in->at;
    return attribute;
}

/* Takes a count and that many attributes. */
static struct attribute find_attribute(const struct class_file *class, struct bytes *in,
                                       const char *name)
{
    struct attribute found = {.content = {in->end, in->end, false}};
    for (unsigned left = take_number(in, 2); left > 0 && !in->failed; left--) {
        struct attribute attribute = take_attribute(in);
        if (!found.name && text_is(class_text(class, attribute.name), name))
            found = attribute;
    }
    return found;
}

struct method take_method(const struct class_file *class, struct bytes *in)
{
    struct method method = {.whole.at = in->at};
    method.access = take_number(in, 2);
    method.name = class_text(class, take_number(in, 2));
    method.descriptor = class_text(class, take_number(in, 2));
    struct bytes again = *in;
    method.annotations = find_attribute(class, &again, "RuntimeVisibleAnnotations").content;
    method.code = find_attribute(class, in, "Code");
    method.whole.end = in->at;
    return method;
}

/* Fields are laid out like methods. */
static void skip_members(struct bytes *in, unsigned count)
{
    for (; count > 0 && !in->failed; count--) {
        take_bytes(in, 6);
        for (unsigned left = take_number(in, 2); left > 0 && !in->failed; left--)
            take_attribute(in);
    }
}

const char *class_open(struct class_file *class, const uint8_t *bytes, size_t size)
{
    struct bytes in = {bytes, bytes + size, false};
    *class = (struct class_file){.whole = in};
    if (size > INT32_MAX || take_number(&in, 4) != MAGIC)
        return MALFORMED;
    class->version = take_number(&in, 4) & LARGEST_U2;
    const char *problem = index_constants(class, &in);
    if (problem)
        return problem;

    class->before_methods.at = take_bytes(&in, 2).at;
    class->this_class = take_number(&in, 2);
    class->super_class = take_number(&in, 2);
    take_bytes(&in, 2 * (size_t)take_number(&in, 2));
    skip_members(&in, take_number(&in, 2));
    class->before_methods.end = in.at;
    class->method_count = take_number(&in, 2);
    class->methods.at = in.at;
    skip_members(&in, class->method_count);
    class->methods.end = in.at;
    class->after_methods = in;
    struct bytes source = find_attribute(class, &in, "SourceFile").content;
    class->source_file = class_text(class, take_number(&source, 2));
    return in.failed || class_name(class, class->this_class).failed ? MALFORMED : NULL;
}

void class_close(struct class_file *class)
{
    free(class->constant_offsets);
    buffer_free(&class->added_constants);
}

struct bytes class_constant(const struct class_file *class, unsigned index, enum constant_tag tag)
{
    struct bytes in = class->whole;
    uint32_t offset = index < class->constant_count ? class->constant_offsets[index] : 0;
    take_bytes(&in, offset);
    return offset && take_number(&in, 1) == tag ? in : (struct bytes){in.end, in.end, true};
}

struct bytes class_text(const struct class_file *class, unsigned index)
{
    struct bytes in = class_constant(class, index, TAG_UTF8);
    return take_bytes(&in, take_number(&in, 2));
}

struct bytes class_name(const struct class_file *class, unsigned index)
{
    struct bytes in = class_constant(class, index, TAG_CLASS);
    return class_text(class, take_number(&in, 2));
}

struct bytes text_of(const char *text)
{
    return (struct bytes){(const uint8_t *)text, (const uint8_t *)text + strlen(text), false};
}

bool text_starts(struct bytes text, const char *prefix)
{
    return bytes_left(text) >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

bool text_is(struct bytes text, const char *expected)
{
    return bytes_left(text) == strlen(expected) && text_starts(text, expected);
}

struct bytes take_type(struct bytes *descriptor)
{
    const uint8_t *start = descriptor->at;
    if (!text_starts(*descriptor, ")")) {
        unsigned letter;
        while ((letter = take_number(descriptor, 1)) == '[')
            continue;
        while (letter == 'L' && take_number(descriptor, 1) != ';' && !descriptor->failed)
            continue;
    }
    return (struct bytes){start, descriptor->failed ? start : descriptor->at, descriptor->failed};
}

unsigned method_first_line(const struct class_file *class, const struct method *method)
{
    struct bytes in = method->code.content;
    take_bytes(&in, 4);
    take_bytes(&in, take_number(&in, 4));
    take_bytes(&in, 8 * (size_t)take_number(&in, 2));
    struct bytes lines = find_attribute(class, &in, "LineNumberTable").content;
    take_bytes(&lines, 4);
    return take_number(&lines, 2);
}

bool method_has_annotation(const struct class_file *class, const struct method *method,
                           const char *type)
{
    struct bytes in = method->annotations;
    for (unsigned left = take_number(&in, 2); left > 0 && !in.failed; left--) {
        if (text_is(class_text(class, take_number(&in, 2)), type))
            return true;
        if (take_number(&in, 2) > 0)
            break;
    }
    return false;
}

static unsigned add_constant(struct class_file *class, enum constant_tag tag, uint32_t content)
{
    put_number(&class->added_constants, tag, 1);
    put_number(&class->added_constants, content, constant_sizes[tag]);
    return class->constant_count + class->added_count++;
}

unsigned class_add_text(struct class_file *class, struct bytes text)
{
    unsigned index = add_constant(class, TAG_UTF8, (uint32_t)bytes_left(text));
    put_bytes(&class->added_constants, text);
    return index;
}

unsigned class_add_class(struct class_file *class, struct bytes name)
{
    return add_constant(class, TAG_CLASS, class_add_text(class, name));
}

unsigned class_add_integer(struct class_file *class, uint32_t value)
{
    return add_constant(class, TAG_INTEGER, value);
}

unsigned class_add_method(struct class_file *class, unsigned owner, const char *name,
                          const char *descriptor)
{
    unsigned name_index = class_add_text(class, text_of(name));
    unsigned type_index = class_add_text(class, text_of(descriptor));
    unsigned both = add_constant(class, TAG_NAME_AND_TYPE, name_index << 16 | type_index);
    return add_constant(class, TAG_METHOD, owner << 16 | both);
}

void class_write(const struct class_file *class, const struct buffer *methods, struct buffer *out)
{
    buffer_append(out, class->whole.at, HEADER_SIZE);
    put_number(out, class->constant_count + class->added_count, 2);
    put_bytes(out, class->constants);
    buffer_append(out, buffer_text(&class->added_constants), class->added_constants.size);
    put_bytes(out, class->before_methods);
    put_number(out, class->method_count, 2);
    buffer_append(out, buffer_text(methods), methods->size);
    put_bytes(out, class->after_methods);
    out->failed |= class->added_constants.failed || methods->failed;
}
