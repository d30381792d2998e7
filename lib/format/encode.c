#include "lib/format/encode.h"

#include "lib/format/numbers.h"

#define UINT_BYTES 10

void encode_uint(struct buffer *out, uint64_t value)
{
    unsigned char bytes[UINT_BYTES];
    buffer_append(out, bytes, (size_t)(put_uint(bytes, value) - bytes));
}

void encode_uints(struct buffer *out, const uint64_t *values, size_t count)
{
    unsigned char bytes[8 * UINT_BYTES];
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size = (size_t)(put_uint(bytes + size, values[i]) - bytes);
        if (i + 1 == count || size + UINT_BYTES > sizeof bytes) {
            buffer_append(out, bytes, size);
            size = 0;
        }
    }
}

void encode_int(struct buffer *out, int64_t value)
{
    encode_uint(out, folded(value));
}

void encode_real(struct buffer *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    encode_uint(out, bits);
}

void encode_bytes(struct buffer *out, const void *bytes, size_t size)
{
    encode_uint(out, size);
    buffer_append(out, bytes, size);
}

void encode_text(struct buffer *out, const char *text)
{
    encode_bytes(out, text, strlen(text));
}

void encode_pair(struct buffer *out, const char *key, const char *value)
{
    encode_text(out, key);
    encode_text(out, value);
}

void encode_section(struct buffer *out, enum section_kind kind, struct buffer *content)
{
    encode_uint(out, kind);
    encode_bytes(out, content->bytes, content->size);
    out->failed |= content->failed;
    buffer_clear(content);
}
