#include "lib/heap/writer.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/files.h"
#include "lib/heap/spare_stack.h"
#include "lib/output/streams.h"

/* The first stream is the main thread's, and larger blocks compress better. */
#define FIRST_BLOCK_SIZE ((size_t)1 << 20)
#define BLOCK_SIZE ((size_t)128 << 10)

/* A time for each event would fill most of the file. Ordinary events share one for a part of the
 * process's age, longer in a flood, within these numbers of units. Large ones get their own, from
 * an allowance. */
#define UNITS_PER_SECOND 100000
#define SHORTEST_PATIENCE 8
#define LONGEST_PATIENCE 800
#define PATIENCE_PER_AGE 32
#define EVENTS_OF_A_FLOOD 500
#define MOST_PRECISE_TIMES 256

/* Looks at the resident size. */
#define UNITS_BETWEEN_LOOKS 1600
#define FEWEST_UNITS_BETWEEN_LOOKS 200
#define WORTH_A_RESIDENT_SIZE ((uint64_t)4 << 20)

CACHE_ALIGNED _Atomic uint64_t heap_tickets;

static CACHE_ALIGNED uint64_t origin;
static unsigned unit_shift; /* a unit of time is 2 to this power ticks */

static void start_block(struct writer *writer)
{
    unsigned char *at = put_code(stream_end(writer->stream), HEAP_RARE, HEAP_START);
    at = put_uint(at, writer->next_ticket);
    at = put_uint(at, unit_shift);
    at = put_uint(at, (writer->time - origin) >> unit_shift);
    stream_commit(writer->stream, put_uint(at, writer->frame_count));
    writer->address = writer->sites[0] = writer->sites[1] = 0;
    writer->last_site = writer->stack_count = 0;
}

bool writer_open(struct writer *writer)
{
    static _Atomic uint32_t stream_count;
    uint32_t number = stream_count++;
    if (number == 0) {
        origin = timebase_origin();
        while (timebase_ticks_per_second() >> unit_shift > (uint64_t)2 * UNITS_PER_SECOND)
            unit_shift++;
    }
    *writer = (struct writer){
        .stream = stream_open(CHUNK_HEAP, number, number ? BLOCK_SIZE : FIRST_BLOCK_SIZE),
        .time = origin,
        .precise_times = MOST_PRECISE_TIMES,
        .uses_cycle_counter = timebase_uses_cycle_counter(),
    };
    if (writer->stream)
        start_block(writer);
    return writer->stream != NULL;
}

static void flush(void *stream)
{
    stream_flush(stream);
}

void writer_flush(struct writer *writer)
{
    run_on_spare_stack(flush, writer->stream);
    start_block(writer);
}

static uint64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

/* In KiB. */
struct resident_size {
    uint64_t now, highest;
};

static void read_resident_size(void *result)
{
    char text[4096];
    read_start_of_file("/proc/self/status", text, sizeof text);
    *(struct resident_size *)result =
        (struct resident_size){number_after(text, "\nVmRSS:"), number_after(text, "\nVmHWM:")};
}

unsigned char *put_resident_size(unsigned char *at)
{
    static _Atomic uint64_t last_written;
    struct resident_size size;
    run_on_spare_stack(read_resident_size, &size);
    uint64_t now = size.now, highest = size.highest;
    uint64_t both = highest << 32 ^ now;
    if (now == 0 || atomic_exchange(&last_written, both) == both)
        return at;
    return put_uint(put_uint(put_code(at, HEAP_RARE, HEAP_RESIDENT), now),
                    highest > now ? highest - now : 0);
}

static uint64_t at_most(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

unsigned char *put_time(struct writer *writer, unsigned char *at, uint64_t now, uint64_t size)
{
    static _Atomic uint64_t resident_size_age = -UNITS_BETWEEN_LOOKS;
    uint64_t units = (now - writer->time) >> unit_shift;
    writer->time += units << unit_shift;
    uint64_t age = (writer->time - origin) >> unit_shift;
    bool is_flood = writer->next_ticket - writer->timed_ticket > EVENTS_OF_A_FLOOD;
    writer->timed_ticket = writer->next_ticket;
    uint64_t patience = at_most((SHORTEST_PATIENCE + age / PATIENCE_PER_AGE) * (is_flood ? 8 : 1),
                                LONGEST_PATIENCE);
    if (units << unit_shift < writer->patience[0])
        writer->precise_times--;
    else
        writer->precise_times = (uint32_t)at_most(
            writer->precise_times + (units + LONGEST_PATIENCE / 2) / LONGEST_PATIENCE,
            MOST_PRECISE_TIMES);
    writer->patience[0] = patience << unit_shift;
    writer->patience[1] = (writer->precise_times ? 1 : patience) << unit_shift;

    at = put_uint(put_code(at, HEAP_RARE, HEAP_TIME), units);
    /* Pages become resident after their block is allocated, so look before a large one goes. */
    if (age - LOAD(resident_size_age) <
        (size >= WORTH_A_RESIDENT_SIZE ? FEWEST_UNITS_BETWEEN_LOOKS : UNITS_BETWEEN_LOOKS))
        return at;
    STORE(resident_size_age, age);
    return put_resident_size(at);
}
