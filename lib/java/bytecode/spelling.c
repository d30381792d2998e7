#include "lib/java/bytecode/spelling.h"

#include <string.h>

static bool is_surrogate(const unsigned char *at, unsigned half)
{
    return at[0] == 0xed && (at[1] & 0xf0) == half && at[2];
}

static unsigned surrogate_bits(const unsigned char *at)
{
    return (at[1] & 0x0fU) << 6 | (at[2] & 0x3fU);
}

void mend_utf8(char *text)
{
    unsigned char *from = (unsigned char *)strchr(text, 0xed), *to = from;
    while (from && *from) {
        if (is_surrogate(from, 0xa0) && is_surrogate(from + 3, 0xb0)) {
            unsigned character = 0x10000 + (surrogate_bits(from) << 10 | surrogate_bits(from + 3));
            *to++ = (unsigned char)(0xf0 | character >> 18);
            for (int shift = 12; shift >= 0; shift -= 6)
                *to++ = (unsigned char)(0x80 | (character >> shift & 0x3f));
            from += 6;
        } else {
            *to++ = *from++;
        }
    }
    if (to)
        *to = '\0';
}

static void mend(struct buffer *text)
{
    if (text->bytes) {
        mend_utf8(text->bytes);
        text->size = strlen(text->bytes);
    }
}

/* Where the name goes on after its package. */
static const uint8_t *after_package(struct bytes name)
{
    const uint8_t *slash = memrchr(name.at, '/', bytes_left(name));
    return slash ? slash + 1 : name.at;
}

void spell_class(struct bytes name, struct buffer *out)
{
    size_t at = out->size;
    put_bytes(out, name);
    for (; at < out->size; at++)
        if (out->bytes[at] == '/')
            out->bytes[at] = '.';
    mend(out);
}

static void spell_type(struct bytes type, struct buffer *out)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const primitives[] = {"byte", "char", "double", "float",
                                             "int",  "long", "short",  "boolean"};
    size_t dimensions = 0;
    for (; *type.at == '['; type.at++)
        dimensions++;
    const char *letter = *type.at ? strchr(letters, *type.at) : NULL;
    if (letter) {
        buffer_append_text(out, primitives[letter - letters]);
    } else if (*type.at == 'L') {
        type = (struct bytes){type.at + 1, type.end - 1, false};
        put_bytes(out, (struct bytes){after_package(type), type.end, false});
    }
    while (dimensions-- > 0)
        buffer_append_text(out, "[]");
}

void spell_method(const struct class_file *class, const struct method *method, struct buffer *out)
{
    spell_class(class_name(class, class->this_class), out);
    buffer_append_text(out, ".");
    put_bytes(out, method->name);
    buffer_append_text(out, "(");
    struct bytes descriptor = method->descriptor, type;
    take_bytes(&descriptor, 1);
    for (const char *comma = ""; bytes_left(type = take_type(&descriptor)); comma = ", ") {
        buffer_append_text(out, comma);
        spell_type(type, out);
    }
    buffer_append_text(out, ")");
    mend(out);
}

void spell_file(const struct class_file *class, struct buffer *out)
{
    struct bytes name = class_name(class, class->this_class);
    if (!bytes_left(class->source_file))
        return;
    put_bytes(out, (struct bytes){name.at, after_package(name), false});
    put_bytes(out, class->source_file);
    mend(out);
}
