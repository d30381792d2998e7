#include "pprof/sample/records.h"

#include <stdlib.h>

#include "pprof/sample/store.h"

#define LONGEST_PATH 4096
/* Keeps sums of a run's weights far from overflowing. */
#define LARGEST_WEIGHT (UINT64_C(1) << 44)

static uint64_t decode_up_to(struct cursor *in, uint64_t most)
{
    uint64_t value = decode_uint(in);
    if (value <= most)
        return value;
    cursor_fail(in);
    return 0;
}

uint32_t sample_decoder_stack(const struct sample_decoder *decoder, uint32_t caller,
                              uint32_t module, uint64_t address)
{
    struct map *sites = &decoder->samples->run->catalog.sites;
    struct site site = {address, module, NO_INDEX};
    struct sample_stack stack = {caller, decoder->growing ? map_index(sites, &site, sizeof site)
                                                          : map_find(sites, &site, sizeof site)};
    return decoder->growing ? map_index(&decoder->growing->stacks, &stack, sizeof stack)
                            : map_find(&decoder->samples->stacks, &stack, sizeof stack);
}

static uint32_t read_stack(struct sample_decoder *decoder, struct cursor *in)
{
    size_t count = decode_up_to(in, decoder->stacks.count);
    size_t end = count + decode_up_to(in, MOST_SAMPLE_FRAMES - count);
    uint32_t *stacks = LIST_RESERVE(decoder->stacks, end);
    for (; count < end && !in->failed; count++) {
        size_t module = decode_up_to(in, decoder->modules.count);
        uint64_t address = decode_uint(in);
        stacks[count] =
            sample_decoder_stack(decoder, count ? stacks[count - 1] : NO_INDEX,
                                 module ? decoder->modules.items[module - 1] : NO_INDEX, address);
        if (stacks[count] == NO_INDEX)
            cursor_fail(in);
    }
    decoder->stacks.count = count;
    if (count == 0)
        cursor_fail(in);
    return count ? stacks[count - 1] : NO_INDEX;
}

static void read_module(struct sample_decoder *decoder, struct cursor *in)
{
    struct sample_record *record = &decoder->record;
    record->bias = decode_uint(in);
    record->address = decode_uint(in);
    record->size = decode_up_to(in, UINT64_MAX - record->address);
    const unsigned char *key = in->at;
    struct cursor path = decode_bytes(in), build_id = decode_bytes(in);
    struct module_identity identity = {.build_id = build_id.at,
                                       .build_id_size = cursor_left(&build_id)};
    identity.file_size = decode_uint(in);
    identity.modified_ns = decode_uint(in);
    struct sample_store *store = decoder->samples->store;
    size_t key_size = (size_t)(in->at - key);
    uint32_t known = map_find(&store->modules, key, key_size);
    if (in->failed || cursor_left(&path) > LONGEST_PATH ||
        (known == NO_INDEX && !decoder->growing)) {
        cursor_fail(in);
        return;
    }
    if (known == NO_INDEX) {
        identity.path = pool_copy(&store->pool, path.at, cursor_left(&path));
        known = map_index(&store->modules, key, key_size);
        *(uint32_t *)map_value(&store->modules, known) =
            catalog_add_module(&decoder->samples->run->catalog, &identity);
    }
    record->module = *(const uint32_t *)map_value(&store->modules, known);
    LIST_APPEND(decoder->modules, record->module);
}

static void read_thread(struct sample_decoder *decoder, struct cursor *in)
{
    struct sample_record *record = &decoder->record;
    record->serial = decode_uint(in);
    record->number = (uint32_t)decode_up_to(in, INT32_MAX) - 1;
    record->name = decode_bytes(in);
    record->address = decode_uint(in);
    record->size = decode_up_to(in, UINT64_MAX - record->address);
    decoder->has_thread = true;
}

static void read_clock(struct sample_decoder *decoder, struct cursor *in)
{
    struct sample_record *record = &decoder->record;
    struct sample *sample = &record->sample;
    *sample = (struct sample){.kind = SAMPLE_CLOCK, .node = (uint32_t)decode_up_to(in, UINT32_MAX)};
    sample->cpu = (trace_time)decode_up_to(in, LARGEST_WEIGHT);
    sample->unseen = (trace_time)decode_up_to(in, LARGEST_WEIGHT);
    sample->stack = read_stack(decoder, in);
    record->counter_mask = decode_up_to(in, UINT32_MAX);
    for (unsigned i = 0; record->counter_mask >> i; i++)
        if (record->counter_mask >> i & 1)
            record->counters[i] =
                (int64_t)((uint64_t)record->counters[i] + (uint64_t)decode_int(in));
}

static void read_access(struct sample_decoder *decoder, struct cursor *in)
{
    struct sample_record *record = &decoder->record;
    struct sample *sample = &record->sample;
    *sample = (struct sample){.kind = (enum sample_kind)decode_up_to(in, SAMPLE_STORE)};
    sample->level = (enum memory_level)decode_up_to(in, LEVEL_COUNT - 1);
    sample->cost = (uint32_t)decode_up_to(in, UINT32_MAX);
    sample->accesses = decode_up_to(in, LARGEST_WEIGHT);
    record->is_in_module = decode_up_to(in, 1);
    sample->address = decoder->last_address += (uint64_t)decode_int(in);
    record->instruction = decoder->last_instruction += (uint64_t)decode_int(in);
    if (sample->kind == SAMPLE_CLOCK)
        cursor_fail(in);
}

static void read_delay(struct sample_decoder *decoder, struct cursor *in)
{
    struct cursor fields = decode_bytes(in);
    decoder->record.delay = decode_uint(&fields);
    if (cursor_left(&fields)) {
        decoder->record.switches.voluntary = decode_uint(&fields);
        decoder->record.switches.forced = decode_uint(&fields);
    }
    if (fields.failed)
        cursor_fail(in);
}

/* False for a record that is skipped. */
static bool read_record(struct sample_decoder *decoder, struct cursor *in)
{
    struct sample_record *record = &decoder->record;
    uint64_t code = decode_uint(in), tick = (uint64_t)record->tick + (uint64_t)decode_int(in);
    if (tick > LAST_MOMENT)
        cursor_fail(in);
    record->tick = (int64_t)tick;
    if (code > CODE_DELAY) {
        decode_bytes(in);
        return false;
    }
    if (!decoder->has_thread && (code == CODE_CLOCK || code == CODE_ACCESS ||
                                 code == CODE_THREAD_ENDS || code == CODE_DELAY))
        cursor_fail(in);
    switch (record->code = (enum sample_code)code) {
    case CODE_THREAD:
        read_thread(decoder, in);
        break;
    case CODE_THREAD_ENDS:
        decoder->has_thread = false;
        break;
    case CODE_MODULE:
        read_module(decoder, in);
        break;
    case CODE_CLOCK:
        read_clock(decoder, in);
        break;
    case CODE_ACCESS:
        read_access(decoder, in);
        break;
    case CODE_BLOCK:
        record->is_mapping = decode_up_to(in, 1);
        record->address = decode_uint(in);
        record->size = decode_up_to(in, UINT64_MAX - record->address);
        record->sample.stack = read_stack(decoder, in);
        break;
    case CODE_FREE:
        record->address = decode_uint(in);
        break;
    case CODE_LOSS:
        record->loss = (enum sample_loss)decode_up_to(in, LOSS_COUNT - 1);
        record->count = decode_up_to(in, LARGEST_WEIGHT);
        break;
    case CODE_DELAY:
        read_delay(decoder, in);
        break;
    default:
        cursor_fail(in);
    }
    return true;
}

static bool start_block(struct sample_decoder *decoder)
{
    decoder->record = (struct sample_record){0};
    decoder->has_thread = false;
    decoder->last_address = decoder->last_instruction = 0;
    decoder->modules.count = decoder->stacks.count = 0;
    return stream_reader_next(&decoder->blocks, &decoder->rest);
}

const struct sample_record *sample_decoder_next(struct sample_decoder *decoder)
{
    for (;;) {
        while (cursor_left(&decoder->rest) == 0)
            if (!start_block(decoder))
                return NULL;
        bool is_known = read_record(decoder, &decoder->rest);
        decoder->is_malformed |= decoder->rest.failed;
        if (is_known && !decoder->rest.failed)
            return &decoder->record;
    }
}

void sample_decoder_free(struct sample_decoder *decoder)
{
    stream_reader_free(&decoder->blocks);
    free(decoder->modules.items);
    free(decoder->stacks.items);
}
