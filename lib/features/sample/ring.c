#include "lib/features/sample/ring.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel locks it in memory, and allows each user 512 KiB a core for that. */
#define RING_SIZE ((size_t)64 * 1024)

bool ring_map(struct ring *ring, const struct perf_file *file)
{
    size_t page = (size_t)getpagesize(), size = page > RING_SIZE ? page : RING_SIZE;
    long start = syscall(SYS_mmap, NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED,
                         file->descriptor, 0L);
    if (start != -1)
        *ring = (struct ring){(void *)start, (const unsigned char *)start + page, size, 0};
    return start != -1;
}

void ring_unmap(struct ring *ring)
{
    pages_return(ring->page, (size_t)getpagesize() + ring->size);
    *ring = (struct ring){0};
}

static uint64_t head_of(const struct ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

bool ring_is_empty(const struct ring *ring)
{
    return !ring->page || head_of(ring) == ring->page->data_tail;
}

static void copy_out(const struct ring *ring, uint64_t position, void *to, size_t size)
{
    size_t at = position & (ring->size - 1),
           first = size < ring->size - at ? size : ring->size - at;
    memcpy(mempcpy(to, ring->data + at, first), ring->data, size - first);
}

bool ring_next(struct ring *ring, struct ring_sample *sample)
{
    bool found = false;
    while (!found && !ring_is_empty(ring)) {
        uint64_t tail = ring->page->data_tail, left = head_of(ring) - tail, id_and_lost[2];
        struct perf_event_header header;
        copy_out(ring, tail, &header, sizeof header);
        bool is_sound = header.size >= sizeof header && header.size <= left;
        size_t size = is_sound ? header.size - sizeof header : 0;
        found = header.type == PERF_RECORD_SAMPLE && size >= sizeof *sample;
        if (found)
            copy_out(ring, tail + sizeof header, sample, sizeof *sample);
        if (header.type == PERF_RECORD_LOST && size >= sizeof id_and_lost) {
            copy_out(ring, tail + sizeof header, id_and_lost, sizeof id_and_lost);
            ring->lost += id_and_lost[1];
        }
        __atomic_store_n(&ring->page->data_tail, tail + (is_sound ? header.size : left),
                         __ATOMIC_RELEASE);
    }
    return found;
}

/* The kernel gives the level as a number, as flags, or as both. */
enum memory_level level_of_source(uint64_t source)
{
    uint64_t flags = source >> PERF_MEM_LVL_SHIFT, number = source >> PERF_MEM_LVLNUM_SHIFT & 15;
    if (source >> PERF_MEM_REMOTE_SHIFT & 1 ||
        flags & (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2 | PERF_MEM_LVL_REM_CCE1 |
                 PERF_MEM_LVL_REM_CCE2))
        return LEVEL_REMOTE;
    /* The level is then one that did not have the data. */
    if (flags & PERF_MEM_LVL_MISS && !(flags & PERF_MEM_LVL_HIT))
        return flags & PERF_MEM_LVL_L3 || number == PERF_MEM_LVLNUM_L3 ? LEVEL_DRAM : LEVEL_UNKNOWN;
    static const struct {
        uint64_t flag, number;
        enum memory_level level;
    } levels[] = {{PERF_MEM_LVL_LFB, PERF_MEM_LVLNUM_LFB, LEVEL_FILL_BUFFER},
                  {PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1, LEVEL_L1},
                  {PERF_MEM_LVL_L2, PERF_MEM_LVLNUM_L2, LEVEL_L2},
                  {PERF_MEM_LVL_L3, PERF_MEM_LVLNUM_L3, LEVEL_L3},
                  {PERF_MEM_LVL_LOC_RAM, PERF_MEM_LVLNUM_RAM, LEVEL_DRAM}};
    for (size_t i = 0; i < LENGTH_OF(levels); i++)
        if (flags & levels[i].flag || number == levels[i].number)
            return levels[i].level;
    return LEVEL_UNKNOWN;
}
