#include "lib/heap/recorder.h"

/* A block that the ledger lacks may be of any size. */
#define UNKNOWN_SIZE SIZE_MAX

void write_free_by_address(struct recorder *recorder, uintptr_t address)
{
    struct writer *writer = &recorder->writer;
    unsigned char *at = writer_begin_event(writer, UNKNOWN_SIZE);
    stream_commit(writer->stream, put_code(at, HEAP_FREE_AT, writer_step_to(writer, address)));
    ledger_count_outsider(-1);
}

static unsigned char *begin_rare(struct writer *writer, enum heap_rare_code code, uint64_t size)
{
    return put_code(writer_begin_event(writer, size), HEAP_RARE, code);
}

static void hold(struct recorder *recorder, uintptr_t address)
{
    struct writer *writer = &recorder->writer;
    ledger_place *place = recorder->held_place = ledger_find(address);
    if (place) {
        recorder->held = (struct known_block){DISGUISED(address), LOAD(*place)};
        STORE(*place, LEDGER_RESERVED);
        return;
    }
    unsigned char *at = begin_rare(writer, HEAP_HOLD, UNKNOWN_SIZE);
    stream_commit(writer->stream, put_address(writer, at, address));
}

static void end_hold(struct recorder *recorder, bool is_freed)
{
    struct writer *writer = &recorder->writer;
    if (!recorder->held_place) {
        stream_commit(writer->stream,
                      begin_rare(writer, is_freed ? HEAP_RELEASE : HEAP_RESTORE, 0));
        if (is_freed)
            ledger_count_outsider(-1);
        return;
    }
    STORE(*recorder->held_place, is_freed ? 0 : recorder->held.entry);
    if (is_freed)
        write_known_free(recorder, recorder->held);
}

static void write_range(struct recorder *recorder, enum heap_rare_code code, struct event event,
                        const struct site *site)
{
    struct writer *writer = &recorder->writer;
    uint32_t number = site ? site_number(&recorder->sites, writer, site) : 0;
    if (site && number == OWN_SITE)
        return;
    unsigned char *at = put_address(writer, begin_rare(writer, code, event.size), event.address);
    at = put_uint(at, event.size);
    stream_commit(writer->stream, site ? put_uint(at, number) : at);
}

void write_event(struct recorder *recorder, struct event event, const struct site *site)
{
    struct writer *writer = &recorder->writer;
    switch (event.kind) {
    case EVENT_ALLOCATE:
        write_allocation(recorder, site, event.address, event.size);
        break;
    case EVENT_FREE:
        write_free(recorder, event.address);
        break;
    case EVENT_HOLD:
        hold(recorder, event.address);
        break;
    case EVENT_RELEASE:
    case EVENT_RESTORE:
        end_hold(recorder, event.kind == EVENT_RELEASE);
        break;
    case EVENT_MAP:
    case EVENT_REMAP:
        write_range(recorder, event.kind == EVENT_MAP ? HEAP_MAP : HEAP_REMAP, event, site);
        break;
    case EVENT_UNMAP:
        write_range(recorder, HEAP_UNMAP, event, NULL);
        break;
    case EVENT_EXIT:
        stream_commit(writer->stream,
                      put_resident_size(begin_rare(writer, HEAP_EXIT, LARGE_EVENT)));
        break;
    }
}
