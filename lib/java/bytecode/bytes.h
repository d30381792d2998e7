/* The big-endian numbers of a class file. */
#ifndef JAVA_BYTECODE_BYTES_H
#define JAVA_BYTECODE_BYTES_H

#include <stdint.h>

#include "lib/base/buffer.h"

#define LARGEST_U2 0xffff

/* Reading past the end fails, and gives zeros from then on. */
struct bytes {
    const uint8_t *at, *end;
    bool failed;
};

static inline size_t bytes_left(struct bytes bytes)
{
    return (size_t)(bytes.end - bytes.at);
}

static inline struct bytes take_bytes(struct bytes *in, size_t size)
{
    if (size > bytes_left(*in))
        *in = (struct bytes){in->end, in->end, true};
    const uint8_t *start = in->at;
    in->at += in->failed ? 0 : size;
    return (struct bytes){start, in->at, in->failed};
}

static inline uint32_t take_number(struct bytes *in, size_t size)
{
    uint32_t number = 0;
    for (struct bytes digits = take_bytes(in, size); digits.at < digits.end;)
        number = number << 8 | *digits.at++;
    return number;
}

static inline void put_number(struct buffer *out, uint32_t number, size_t size)
{
    const uint8_t digits[] = {(uint8_t)(number >> 24), (uint8_t)(number >> 16),
                              (uint8_t)(number >> 8), (uint8_t)number};
    buffer_append(out, digits + sizeof digits - size, size);
}

static inline void put_bytes(struct buffer *out, struct bytes bytes)
{
    buffer_append(out, bytes.at, bytes_left(bytes));
}

/* Fills in a number that was not known when its place was written. */
static inline void set_number(struct buffer *out, size_t at, size_t number, size_t size)
{
    for (; size > 0 && !out->failed; number >>= 8)
        out->bytes[at + --size] = (char)(uint8_t)number;
}

/* Starts an attribute, and returns what end_attribute() needs. */
static inline size_t begin_attribute(struct buffer *out, unsigned name)
{
    put_number(out, name, 2);
    put_number(out, 0, 4);
    return out->size;
}

static inline void end_attribute(struct buffer *out, size_t start)
{
    set_number(out, start - 4, out->size - start, 4);
}

#endif
