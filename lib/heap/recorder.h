/* Turns what a thread does to its memory into records. */
#ifndef HEAP_RECORDER_H
#define HEAP_RECORDER_H

#include "lib/heap/ledger.h"
#include "lib/heap/sites.h"
#include "lib/heap/spare_stack.h"

enum event_kind {
    EVENT_ALLOCATE,
    EVENT_FREE,
    /* A resize holds the old block, as another thread may get its address before it returns. It
     * then releases the block, or after a failure restores it. */
    EVENT_HOLD,
    EVENT_RELEASE,
    EVENT_RESTORE,
    EVENT_MAP,
    EVENT_UNMAP,
    EVENT_REMAP, /* maps only if the last range that was unmapped was anonymous */
    EVENT_EXIT,
};

struct event {
    enum event_kind kind;
    uintptr_t address;
    size_t size;
};

struct known_block {
    uintptr_t disguised_address;
    uint64_t entry; /* in the ledger, or 0 */
};

/* One thread at a time has it. When a thread ends, the next one takes it over. */
struct recorder {
    struct writer writer; /* has no stream while the library is not yet constructed */
    struct table sites;
    struct known_block recent[HEAP_RECENT_BLOCKS];
    unsigned allocations;
    struct known_block held;
    ledger_place *held_place;
    struct walker walker;
    _Atomic bool is_taken;
    struct recorder *next;
    struct spare_stack spare_stack;
};

ALWAYS_INLINE void write_allocation(struct recorder *recorder, const struct site *site,
                                    uintptr_t address, size_t size)
{
    struct writer *writer = &recorder->writer;
    uint32_t number = site_number(&recorder->sites, writer, site);
    uint64_t entry = ledger_enter(address, number, number == OWN_SITE ? 0 : size);
    if (UNLIKELY(number == OWN_SITE))
        return;
    recorder->recent[recorder->allocations++ % HEAP_RECENT_BLOCKS] =
        (struct known_block){DISGUISED(address), entry};
    unsigned char *at = writer_begin_event(writer, size);
    at = put_site(writer, at, HEAP_ALLOCATING, number);
    at = put_code(at, entry ? HEAP_ALLOCATE : HEAP_ALLOCATE_AT, size);
    stream_commit(writer->stream, entry ? at : put_address(writer, at, address));
    if (!entry)
        ledger_count_outsider(1);
}

ALWAYS_INLINE void write_known_free(struct recorder *recorder, struct known_block block)
{
    if (UNLIKELY(ledger_site(block.entry) == OWN_SITE))
        return;
    struct writer *writer = &recorder->writer;
    unsigned char *at = writer_begin_event(writer, ledger_size(block.entry));
    for (unsigned age = 0; age < HEAP_RECENT_BLOCKS; age++) {
        struct known_block *recent =
            &recorder->recent[(recorder->allocations - 1 - age) % HEAP_RECENT_BLOCKS];
        if (recent->disguised_address == block.disguised_address && recent->entry == block.entry) {
            recent->disguised_address = 0;
            stream_commit(writer->stream, put_code(at, HEAP_FREE_RECENT, age));
            return;
        }
    }
    at = put_site(writer, at, HEAP_FREEING, ledger_site(block.entry));
    stream_commit(writer->stream, put_code(at, HEAP_FREE, ledger_size(block.entry)));
}

void write_free_by_address(struct recorder *recorder, uintptr_t address);

ALWAYS_INLINE void write_free(struct recorder *recorder, uintptr_t address)
{
    ledger_place *place = ledger_find(address);
    if (!place) {
        write_free_by_address(recorder, address);
        return;
    }
    struct known_block block = {DISGUISED(address), LOAD(*place)};
    STORE(*place, 0);
    write_known_free(recorder, block);
}

/* Any event. Those that add memory have a site. */
void write_event(struct recorder *recorder, struct event event, const struct site *site);

#endif
