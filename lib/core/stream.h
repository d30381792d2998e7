/* The block of a stream that is being filled. One thread at a time writes to it. */
#ifndef CORE_STREAM_H
#define CORE_STREAM_H

#include <stddef.h>

#include "lib/base/compiler.h"
#include "lib/format/format.h"

struct stream {
    _Atomic uint32_t used; /* by whole records */
    uint32_t capacity;
    _Atomic uint32_t sequence; /* from 0 */
    uint32_t number;
    uint32_t kind;
    _Atomic uint64_t first_tick; /* of the wall clock, when the block was begun */
    struct stream *_Atomic next;
    /* Records past `used` that may yet be taken back, and how often that has happened. */
    _Atomic uint32_t tentative, revision;
    unsigned char bytes[];
};

/* A full block that waits until the run has a folder and the process a rank. */
struct held_block {
    struct held_block *_Atomic next;
    uint32_t kind, number, sequence, encoding;
    uint64_t first_tick, last_tick;
    size_t size;
    char bytes[];
};

/* Where the next record goes. */
ALWAYS_INLINE unsigned char *stream_end(struct stream *stream)
{
    return stream->bytes + LOAD(stream->used);
}

ALWAYS_INLINE size_t stream_room(struct stream *stream)
{
    return stream->capacity - LOAD(stream->used);
}

/* Makes the bytes before `end` count. */
ALWAYS_INLINE void stream_commit(struct stream *stream, const unsigned char *end)
{
    atomic_store_explicit(&stream->used, (uint32_t)(end - stream->bytes), memory_order_release);
}

#endif
