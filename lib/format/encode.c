#include "lib/format/encode.h"

#define UINT_BYTES 10

static size_t store_uint(unsigned char *bytes, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (unsigned char)(value | 0x80);
    bytes[size++] = (unsigned char)value;
    return size;
}

void encode_uint(struct buffer *out, uint64_t value)
{
    unsigned char bytes[UINT_BYTES];
    buffer_append(out, bytes, store_uint(bytes, value));
}

void encode_uints(struct buffer *out, const uint64_t *values, size_t count)
{
    unsigned char bytes[8 * UINT_BYTES];
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += store_uint(bytes + size, values[i]);
        if (i + 1 == count || size + UINT_BYTES > sizeof bytes) {
            buffer_append(out, bytes, size);
            size = 0;
        }
    }
}

void encode_int(struct buffer *out, int64_t value)
{
    uint64_t doubled = (uint64_t)value << 1;
    encode_uint(out, value < 0 ? ~doubled : doubled);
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
