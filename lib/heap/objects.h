/* Tells the sampler of the large blocks, so that it can say which one holds a data address. Call
 * these inside heap_enter(). */
#ifndef HEAP_OBJECTS_H
#define HEAP_OBJECTS_H

#include "lib/base/hash.h"
#include "lib/core/sampling.h"
#include "lib/core/timebase.h"

#define OBJECT_ROWS 4096

/* How many objects each row of their table holds. It spares most frees a look at the table. */
extern HIDDEN _Atomic uint8_t objects_in_row[OBJECT_ROWS];

/* For one that has reached the sampler's threshold. */
void object_begins(struct large_block block);
void object_ends_if_known(uintptr_t address);

ALWAYS_INLINE size_t object_row(uintptr_t address)
{
    return hash_mix(0, address) % OBJECT_ROWS;
}

/* Before a call that touches the block itself. */
ALWAYS_INLINE uint64_t object_start_time(size_t size)
{
    return UNLIKELY(size >= LOAD(sampling_block_threshold)) ? timebase_wall_now() : 0;
}

ALWAYS_INLINE void objects_see_free(uintptr_t address)
{
    if (UNLIKELY(LOAD(sampling_block_threshold) != SIZE_MAX) &&
        UNLIKELY(LOAD(objects_in_row[object_row(address)])))
        object_ends_if_known(address);
}

#endif
