#include "lib/features/sample/blocks.h"

#include "lib/core/process.h"
#include "lib/core/sampling.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/features/sample/pacer.h"
#include "lib/features/sample/scribe.h"

#define BLOCK_DEPTH 24
/* A block costs microseconds. When this credit is used up, only larger ones are followed. */
#define MOST_CREDIT 8192
#define CREDIT_IN_A_SECOND 500
#define CREDIT_TO_RELAX 256

_Atomic size_t sampling_block_threshold = SIZE_MAX;

static _Atomic int64_t credit = MOST_CREDIT;
static _Atomic bool is_raised;

static struct scribe *new_scribe(void)
{
    struct scribe *scribe = pages_take(sizeof *scribe);
    if (scribe && scribe_open(scribe, true))
        return scribe;
    pages_return(scribe, sizeof *scribe);
    return NULL;
}

static int note_module(struct dl_phdr_info *module, size_t size, void *scribe)
{
    (void)size;
    scribe_module(scribe, timebase_wall_now(), module);
    return 0;
}

void blocks_note_modules(void)
{
    static _Atomic bool is_done;
    if (atomic_exchange(&is_done, true))
        return;
    struct aside aside = step_aside();
    struct scribe *scribe = new_scribe();
    if (scribe)
        dl_iterate_phdr(note_module, scribe);
    pages_return(scribe, sizeof *scribe);
    step_back(aside);
}

/* NULL without memory. */
static struct scribe *scribe_of_blocks(void)
{
    static struct scribe *scribe;
    return scribe ? scribe : (scribe = new_scribe());
}

bool sampling_block_begins(const struct large_block *block)
{
    uint64_t tick = block->since ? block->since : timebase_wall_now();
    size_t size = block->size;
    struct scribe *scribe =
        process_is_enabled() && process_settings()->sample ? scribe_of_blocks() : NULL;
    if (!scribe) {
        sampling_block_threshold = SIZE_MAX;
        return false;
    }
    if (--credit < 0) {
        credit = 0;
        sampling_block_threshold = size < SIZE_MAX / 2 ? size + size / 4 + 1 : size;
        scribe->losses[LOST_BLOCKS] += !atomic_exchange(&is_raised, true);
    }
    walk_stack(&scribe->walk, *block->caller, BLOCK_DEPTH);
    scribe_block(scribe, tick, block->address, size, block->is_mapping);
    return true;
}

void sampling_block_ends(uintptr_t address)
{
    struct scribe *scribe = scribe_of_blocks();
    if (scribe)
        scribe_free(scribe, timebase_wall_now(), address);
}

void blocks_relax(void)
{
    static uint64_t credited_at;
    uint64_t interval = SECOND / CREDIT_IN_A_SECOND << pacer_halvings();
    uint64_t earned = (clock_nanoseconds(CLOCK_MONOTONIC) - credited_at) / interval;
    credited_at += earned * interval;
    credit += (int64_t)earned;
    if (credit > MOST_CREDIT)
        credit = MOST_CREDIT;
    if (credit >= CREDIT_TO_RELAX && atomic_exchange(&is_raised, false))
        sampling_block_threshold = process_settings()->sample_threshold;
}
