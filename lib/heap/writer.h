/* Puts records into a stream, with their order among all threads and their time. */
#ifndef HEAP_WRITER_H
#define HEAP_WRITER_H

#include "lib/base/clock.h"
#include "lib/core/stream.h"
#include "lib/core/timebase.h"
#include "lib/format/heap_records.h"
#include "lib/heap/stack.h"

/* More than an event needs with all the records that can lead up to it. */
#define EVENT_ROOM 128

/* An address, or back again. A leak checker would take a plain one for a use of its block. */
#define DISGUISED(address) (-(address))

/* Used by one thread at a time. */
struct writer {
    struct stream *stream;
    uint64_t next_ticket;
    uint64_t time;         /* as last written, in ticks */
    uint64_t timed_ticket; /* the next ticket then */
    uint64_t patience[2]; /* ticks after it until an ordinary event, and a large one, get another */
    uint64_t address;     /* as last written, disguised */
    uint32_t sites[2];    /* for each enum heap_direction */
    uint32_t last_site;   /* that the block has defined */
    uint32_t stack_count; /* its frames */
    uint32_t frame_count;
    uint32_t precise_times; /* that large events may still have */
    bool uses_cycle_counter;
    uint32_t stack[MOST_FRAMES]; /* their numbers, outermost first */
};

/* Each event takes the next. */
extern HIDDEN _Atomic uint64_t heap_tickets;

/* Must run aside, and for the first time not inside an allocation. */
bool writer_open(struct writer *writer);

void writer_flush(struct writer *writer);
unsigned char *put_time(struct writer *writer, unsigned char *at, uint64_t now, uint64_t size);
unsigned char *put_resident_size(unsigned char *at);

/* The last two bytes need no branch, which sizes would often mispredict. It may write one more. */
ALWAYS_INLINE unsigned char *put_uint(unsigned char *at, uint64_t value)
{
    for (; UNLIKELY(value >= 0x4000); value >>= 7)
        *at++ = (unsigned char)(value | 0x80);
    unsigned has_more = value >= 0x80;
    at[0] = (unsigned char)(value | has_more << 7);
    at[1] = (unsigned char)(value >> 7);
    return at + 1 + has_more;
}

ALWAYS_INLINE unsigned char *put_code(unsigned char *at, enum heap_code code, uint64_t operand)
{
    return put_uint(at, operand << HEAP_CODE_BITS | code);
}

/* What stands for the address in a record. */
ALWAYS_INLINE uint64_t writer_step_to(struct writer *writer, uint64_t address)
{
    /* Some machines keep a tag in the top byte. */
    address &= UINT64_MAX >> 8;
    uint64_t distance = address - DISGUISED(writer->address);
    writer->address = DISGUISED(address);
    return distance << 1 ^ (uint64_t)((int64_t)distance >> 63);
}

ALWAYS_INLINE unsigned char *put_address(struct writer *writer, unsigned char *at, uint64_t address)
{
    return put_uint(at, writer_step_to(writer, address));
}

ALWAYS_INLINE unsigned char *put_site(struct writer *writer, unsigned char *at,
                                      enum heap_direction direction, uint32_t site)
{
    if (writer->sites[direction] == site)
        return at;
    writer->sites[direction] = site;
    return put_code(at, HEAP_USE_SITE, (uint64_t)site << 1 | direction);
}

/* Where up to `size` bytes of records can go. */
ALWAYS_INLINE unsigned char *writer_make_room(struct writer *writer, size_t size)
{
    if (UNLIKELY(stream_room(writer->stream) < size))
        writer_flush(writer);
    return stream_end(writer->stream);
}

#define LARGE_EVENT 65536

/* Fixes the place in the order of an event about `size` bytes. Returns where its record goes. */
ALWAYS_INLINE unsigned char *writer_begin_event(struct writer *writer, uint64_t size)
{
    unsigned char *at = writer_make_room(writer, EVENT_ROOM);
    uint64_t ticket = atomic_fetch_add(&heap_tickets, 1);
    if (UNLIKELY(ticket != writer->next_ticket))
        at = put_code(at, HEAP_SKIP, ticket - writer->next_ticket);
    writer->next_ticket = ticket + 1;
    uint64_t now = LIKELY(writer->uses_cycle_counter) ? cycle_counter() : timebase_wall_now();
    if (UNLIKELY((int64_t)(now - writer->time) >= (int64_t)writer->patience[size >= LARGE_EVENT]))
        at = put_time(writer, at, now, size);
    return at;
}

#endif
