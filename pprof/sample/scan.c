#include "pprof/sample/scan.h"

#include <stdlib.h>

#include "pprof/sample/records.h"
#include "pprof/trace/tables.h"
#include "pprof/util/order.h"
#include "pprof/util/statistics.h"

/* A longer one is the turn of another process, or a mistake. */
#define LONGEST_DELAY 1000000

/* A thread from when the runtime began to sample it. One thread may be found twice. */
struct found_thread {
    struct sample_thread thread;
    struct stint stint;
    struct tenancy stack;
    struct series delays;
};

struct scanning {
    struct samples *samples;
    struct address_space *space;
    LIST(struct found_thread) threads;
    size_t current;          /* in this stream, or NO_INDEX */
    struct map live_blocks;  /* an address, to its place in the list plus 1 */
    struct map modules;      /* numbered like those of the address space */
    struct map instructions; /* of data samples */
    struct scan_findings findings;
};

static struct tenancy tenancy_of(const struct sample_record *record, enum object_kind kind)
{
    return (struct tenancy){{kind, record->address, record->size, NO_INDEX, NO_INDEX, NO_INDEX, 0},
                            record->tick,
                            LAST_MOMENT};
}

static void note_thread(struct scanning *scanning, const struct sample_decoder *decoder)
{
    const struct sample_record *record = &decoder->record;
    if (scanning->current == NO_INDEX ||
        scanning->threads.items[scanning->current].stint.serial != record->serial) {
        struct found_thread found = {.stint = {decoder->blocks.rest, record->serial, NO_INDEX},
                                     .stack = tenancy_of(record, OBJECT_STACK)};
        found.stint.blocks.first = decoder->blocks.chunk;
        scanning->current = scanning->threads.count;
        LIST_APPEND(scanning->threads, found);
    }
    struct found_thread *found = &scanning->threads.items[scanning->current];
    found->stint.blocks.end = decoder->blocks.chunk + 1;
    found->stack.object = tenancy_of(record, OBJECT_STACK).object;
    found->thread.number = record->number;
    found->thread.name =
        pool_copy(&scanning->samples->store->pool, record->name.at, cursor_left(&record->name));
}

static void note_module(struct scanning *scanning, const struct sample_record *record)
{
    const uint64_t key[] = {record->module, record->bias};
    size_t index = map_index(&scanning->modules, key, sizeof key);
    if (index == scanning->space->modules.count) {
        struct tenancy module = tenancy_of(record, OBJECT_STATIC);
        module.object.module = record->module;
        module.object.bias = record->bias;
        module.last = record->tick;
        LIST_APPEND(scanning->space->modules, module);
    }
    struct tenancy *module = &scanning->space->modules.items[index];
    module->first = record->tick < module->first ? record->tick : module->first;
    module->last = record->tick > module->last ? record->tick : module->last;
}

static void note_block(struct scanning *scanning, const struct sample_record *record)
{
    struct address_space *space = scanning->space;
    size_t *live = map_get(&scanning->live_blocks, &record->address, sizeof record->address);
    if (*live)
        space->blocks.items[*live - 1].last = record->tick;
    *live = 0;
    if (record->code == CODE_FREE || record->size == 0)
        return;
    struct tenancy block = tenancy_of(record, record->is_mapping ? OBJECT_MAPPING : OBJECT_HEAP);
    block.object.stack = record->sample.stack;
    LIST_APPEND(space->blocks, block);
    *live = space->blocks.count;
    scanning->samples->follows_heap = true;
}

/* The decoder lets these through only after a thread's record. */
static void note_of_thread(struct scanning *scanning, const struct sample_record *record)
{
    if (scanning->current == NO_INDEX)
        return;
    struct found_thread *found = &scanning->threads.items[scanning->current];
    if (record->code == CODE_THREAD_ENDS) {
        found->stack.last = record->tick;
    } else if (record->code == CODE_CLOCK) {
        found->thread.clock_samples++;
    } else if (record->code == CODE_ACCESS) {
        found->thread.data_samples++;
        scanning->samples->has_precise_addresses |= record->sample.kind != SAMPLE_FAULT;
        map_index(&scanning->instructions, &record->instruction, sizeof record->instruction);
    } else if (record->delay <= LONGEST_DELAY) {
        series_add(&found->delays, (double)record->delay);
    }
}

static void note_record(struct scanning *scanning, const struct sample_decoder *decoder)
{
    const struct sample_record *record = &decoder->record;
    switch (record->code) {
    case CODE_THREAD:
        note_thread(scanning, decoder);
        break;
    case CODE_MODULE:
        note_module(scanning, record);
        break;
    case CODE_THREAD_ENDS:
    case CODE_CLOCK:
    case CODE_ACCESS:
    case CODE_DELAY:
        note_of_thread(scanning, record);
        break;
    case CODE_LOSS:
        scanning->findings.losses[record->loss] += record->count;
        break;
    default:
        note_block(scanning, record);
    }
}

static void scan_stream(struct scanning *scanning, const struct stream_extent *stream)
{
    struct sample_decoder decoder = {
        .samples = scanning->samples, .growing = scanning->samples, .blocks.rest = *stream};
    scanning->current = NO_INDEX;
    while (sample_decoder_next(&decoder))
        note_record(scanning, &decoder);
    if (decoder.blocks.lost_blocks)
        scanning->findings.problem = decoder.blocks.problem ? decoder.blocks.problem : "is missing";
    else if (decoder.is_malformed)
        scanning->findings.problem = "is malformed";
    sample_decoder_free(&decoder);
}

/* Readers may add nothing, so each instruction gets a stack in every module that it may be in. */
static void add_instructions(const struct scanning *scanning)
{
    const struct sample_decoder adder = {.samples = scanning->samples,
                                         .growing = scanning->samples};
    for (size_t i = 0; i < scanning->instructions.count; i++) {
        uint64_t address;
        memcpy(&address, map_key(&scanning->instructions, i), sizeof address);
        size_t holders = 0;
        for (size_t row = 0; row < scanning->space->modules.count; row++) {
            const struct data_object *module = &scanning->space->modules.items[row].object;
            if (address - module->start < module->size) {
                sample_decoder_stack(&adder, NO_INDEX, module->module, address - module->bias + 1);
                holders++;
            }
        }
        if (holders != 1)
            sample_decoder_stack(&adder, NO_INDEX, NO_INDEX, address + 1);
    }
}

static int by_birth(const void *first, const void *second)
{
    const struct tenancy *a = first, *b = second;
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->last, b->last);
}

static int by_number(const void *first, const void *second)
{
    const struct found_thread *a = first, *b = second;
    if (a->thread.number != b->thread.number)
        return a->thread.number < b->thread.number ? -1 : 1;
    return COMPARE(a->stint.serial, b->stint.serial);
}

static void add_thread(struct samples *samples, const struct found_thread *found,
                       const struct profile *profile, const struct sampled_process *process)
{
    struct sample_store *store = samples->store;
    struct sample_thread *last =
        samples->threads.count ? &samples->threads.items[samples->threads.count - 1] : NULL;
    LIST_APPEND(store->stints, found->stint);
    if (last && last->rank == profile->rank && last->number == found->thread.number) {
        store->stints.items[store->stints.count - 2].next = store->stints.count - 1;
        if (found->thread.clock_samples > last->clock_samples)
            last->delay = found->thread.delay;
        last->clock_samples += found->thread.clock_samples;
        last->data_samples += found->thread.data_samples;
        return;
    }
    struct sample_thread thread = found->thread;
    const struct thread *timed = profile_thread(profile, thread.number);
    thread.rank = profile->rank;
    thread.traced = NO_INDEX;
    if (timed && *timed->name)
        thread.name = pool_printf(&store->pool, "%s", timed->name);
    LIST_APPEND(samples->threads, thread);
    LIST_APPEND(store->sources, ((struct sample_source){process, store->stints.count - 1,
                                                        timed ? (uint32_t)timed->node_count : 1}));
}

static void add_threads(struct scanning *scanning, const struct profile *profile,
                        const struct sampled_process *process)
{
    if (scanning->threads.count)
        qsort(scanning->threads.items, scanning->threads.count, sizeof *scanning->threads.items,
              by_number);
    uint32_t highest = 0;
    for (size_t i = 0; i < profile->threads.count; i++)
        if (profile->threads.items[i].number > highest)
            highest = profile->threads.items[i].number & INT32_MAX;
    for (size_t i = 0; i < scanning->threads.count; i++) {
        struct found_thread *found = &scanning->threads.items[i];
        bool has_samples = found->thread.clock_samples || found->thread.data_samples;
        if (found->thread.number == NO_INDEX && has_samples)
            found->thread.number = highest + 1;
        if (found->thread.number != NO_INDEX && found->thread.number > highest)
            highest = found->thread.number;
        found->stack.object.thread = found->thread.number;
        found->thread.delay = (trace_time)series_median(&found->delays);
        free(found->delays.kept.items);
        LIST_APPEND(scanning->space->stacks, found->stack);
        if (has_samples)
            add_thread(scanning->samples, found, profile, process);
    }
}

struct scan_findings samples_scan(struct samples *samples, const struct profile *profile,
                                  struct sampled_process *process)
{
    struct scanning scanning = {
        .samples = samples, .space = &process->space, .live_blocks.value_size = sizeof(size_t)};
    size_t count;
    const struct stream_extent *streams =
        stream_index_rank(&samples->store->streams, profile->rank, &count);
    for (size_t i = 0; i < count; i++)
        scan_stream(&scanning, &streams[i]);
    if (process->space.blocks.count)
        qsort(process->space.blocks.items, process->space.blocks.count, sizeof(struct tenancy),
              by_birth);
    add_instructions(&scanning);
    add_threads(&scanning, profile, process);
    free(scanning.threads.items);
    map_clear(&scanning.live_blocks);
    map_clear(&scanning.modules);
    map_clear(&scanning.instructions);
    return scanning.findings;
}
