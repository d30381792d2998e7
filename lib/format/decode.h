/* Reads the values that chunk payloads are made of. Reading past the end gives zeros and sets
 * `failed`, so callers check once after a group of reads. */
#ifndef FORMAT_DECODE_H
#define FORMAT_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const unsigned char *at;
    const unsigned char *end;
    bool failed;
};

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
}

static inline uint64_t decode_uint(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        unsigned char byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(cursor);
    return 0;
}

static inline int64_t decode_int(struct cursor *cursor)
{
    uint64_t folded = decode_uint(cursor);
    return (int64_t)(folded & 1 ? ~(folded >> 1) : folded >> 1);
}

static inline double decode_real(struct cursor *cursor)
{
    union {
        uint64_t bits;
        double value;
    } real = {decode_uint(cursor)};
    return real.value;
}

/* A number of items that take at least a byte each, and so is safe to allocate for. */
static inline size_t decode_count(struct cursor *cursor)
{
    uint64_t count = decode_uint(cursor);
    if (count <= cursor_left(cursor))
        return (size_t)count;
    cursor_fail(cursor);
    return 0;
}

/* A text, a byte string or a section's content. Texts are not NUL-terminated. */
static inline struct cursor decode_bytes(struct cursor *cursor)
{
    size_t size = decode_count(cursor);
    struct cursor inner = {cursor->at, cursor->at + size, cursor->failed};
    cursor->at += size;
    return inner;
}

#endif
