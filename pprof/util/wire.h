/* Values on their way between the threads and processes of one pprof. Both ends are the same build,
 * so a struct without pointers travels as it lies in memory. */
#ifndef PPROF_UTIL_WIRE_H
#define PPROF_UTIL_WIRE_H

#include "lib/format/decode.h"
#include "lib/format/encode.h"
#include "pprof/util/messages.h"
#include "pprof/util/rank_set.h"

#define WIRE_PUT(out, value) buffer_append(out, &(value), sizeof(value))
#define WIRE_TAKE(in, value) wire_take(in, &(value), sizeof(value))

#define ENCODE_UINTS(out, ...)                                                                     \
    encode_uints(out, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

/* Zeros past the end. */
static inline void wire_take(struct cursor *in, void *value, size_t size)
{
    if (cursor_left(in) < size) {
        cursor_fail(in);
        memset(value, 0, size);
        return;
    }
    memcpy(value, in->at, size);
    in->at += size;
}

static inline struct cursor buffer_cursor(const struct buffer *buffer)
{
    const unsigned char *bytes = (const unsigned char *)buffer_text(buffer);
    return (struct cursor){.at = bytes, .end = bytes + buffer->size};
}

/* A copy of a text that encode_text() wrote. */
const char *decode_text_into(struct pool *pool, struct cursor *cursor);

/* The text stays where it is, so it lasts as long as the cursor's bytes. NULL travels too. */
void wire_put_text(struct buffer *out, const char *text);
const char *wire_take_text(struct cursor *in);

void wire_put_key(struct buffer *out, const struct map *map, size_t index);
uint32_t wire_take_key(struct cursor *in, struct map *map);

/* These add to what is there. */
void wire_put_keys(struct buffer *out, const struct map *map);
void wire_take_keys(struct cursor *in, struct map *map);
void wire_put_ranks(struct buffer *out, const struct rank_set *set);
void wire_take_ranks(struct cursor *in, struct rank_set *set);

#endif
