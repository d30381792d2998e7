/* One thread's samples, with what its trace and its process's address space add to them. */
#include <stdlib.h>

#include "pprof/sample/records.h"
#include "pprof/sample/store.h"

/* The thread's trace, read up to the latest sample. */
struct escort {
    struct trace_reader *reader; /* NULL at its end, or if there is none */
    const struct trace_node *nodes;
    const struct event *events;
    size_t left;
    uint32_t node;
};

struct sample_reader {
    const struct sample_source *source;
    const struct stint *stint; /* NULL at the end */
    trace_time from, to;
    unsigned reading;
    struct sample_decoder decoder;
    struct object_search objects;
    struct escort escort;
    int64_t tick;
    struct switches switches;
    int64_t *counters;
    size_t counter_count;
    struct sample sample;
};

static void begin_stint(struct sample_reader *reader, size_t index)
{
    const struct samples *samples = reader->decoder.samples;
    sample_decoder_free(&reader->decoder);
    reader->decoder = (struct sample_decoder){.samples = samples};
    reader->stint = index == NO_INDEX ? NULL : &samples->store->stints.items[index];
    if (!reader->stint)
        return;
    struct stream_extent blocks = reader->stint->blocks;
    while (blocks.first < blocks.end && blocks.first->header.last_tick < LAST_MOMENT &&
           clock_time(&reader->source->process->clock, (int64_t)blocks.first->header.last_tick) <
               reader->from)
        blocks.first++;
    reader->decoder.blocks.rest = blocks;
}

static void prepare_counters(struct sample_reader *reader, const struct samples *samples,
                             size_t traced)
{
    const struct sampled_process *process = reader->source->process;
    reader->counter_count = samples->run->catalog.counters.count;
    reader->counters = allocate(reader->counter_count, sizeof *reader->counters);
    for (size_t i = 0; i < reader->counter_count; i++)
        reader->counters[i] = NO_VALUE;
    bool has_software = process->measured_counters < process->counter_count;
    if (traced == NO_INDEX || !(has_software || reader->reading & SAMPLES_OF_DATA))
        return;
    for (size_t row = process->measured_counters; row < process->counter_count; row++)
        reader->counters[process->counters[row]] = 0;
    reader->escort.nodes = samples->trace->threads.items[traced].nodes;
    reader->escort.reader =
        trace_reader_open(samples->trace, traced, has_software ? 0 : reader->from, reader->to);
}

struct sample_reader *sample_reader_open(const struct samples *samples, size_t thread,
                                         trace_time from, trace_time to, unsigned reading)
{
    struct sample_reader *reader = allocate(1, sizeof *reader);
    *reader = (struct sample_reader){.source = &samples->store->sources.items[thread],
                                     .from = from,
                                     .to = to,
                                     .reading = reading,
                                     .decoder.samples = samples};
    reader->objects.space = &reader->source->process->space;
    if (reading & SAMPLES_WITH_COUNTERS)
        prepare_counters(reader, samples, samples->threads.items[thread].traced);
    begin_stint(reader, reader->source->first_stint);
    return reader;
}

static void follow_trace(struct sample_reader *reader, trace_time until)
{
    struct escort *escort = &reader->escort;
    for (; escort->reader; escort->events++, escort->left--) {
        if (!escort->left && !(escort->left = trace_reader_next(escort->reader, &escort->events))) {
            trace_reader_close(escort->reader);
            escort->reader = NULL;
            return;
        }
        const struct event *event = escort->events;
        if (event->time > until)
            return;
        escort->node = event->kind == EVENT_LEAVE ? escort->nodes[event->node].parent : event->node;
        if (event->kind == EVENT_COUNT && event->counter.counter < reader->counter_count) {
            int64_t *sum = &reader->counters[event->counter.counter];
            *sum = (int64_t)((uint64_t)*sum + (uint64_t)event->counter.value);
        }
    }
}

static void finish_clock_sample(struct sample_reader *reader, const struct sample_record *record)
{
    const struct sampled_process *process = reader->source->process;
    if (reader->sample.node >= reader->source->node_count)
        reader->sample.node = 0;
    reader->sample.counters = reader->counters;
    reader->sample.switches = reader->switches;
    for (size_t row = 0; reader->counters && row < process->counter_count; row++) {
        if (row < MOST_SAMPLE_COUNTERS && record->counter_mask >> row & 1)
            reader->counters[process->counters[row]] = record->counters[row];
        else if (row < process->measured_counters)
            reader->counters[process->counters[row]] = NO_VALUE;
    }
}

static void finish_data_sample(struct sample_reader *reader, const struct sample_record *record)
{
    struct sample *sample = &reader->sample;
    const struct data_object *module =
        module_holding(reader->objects.space, record->instruction, reader->tick);
    sample->node = reader->escort.node;
    sample->stack =
        sample_decoder_stack(&reader->decoder, NO_INDEX, module ? module->module : NO_INDEX,
                             record->instruction - (module ? module->bias : 0) + 1);
    sample->object =
        object_search_find(&reader->objects, sample->address, reader->tick, record->is_in_module);
}

static bool is_wanted(const struct sample_reader *reader, const struct sample_record *record)
{
    if (record->serial != reader->stint->serial)
        return false;
    if (record->code == CODE_CLOCK)
        return reader->reading & SAMPLES_OF_CLOCK;
    /* Page faults only stand in until the hardware has shown that it works. */
    return record->code == CODE_ACCESS && reader->reading & SAMPLES_OF_DATA &&
           (record->sample.kind != SAMPLE_FAULT || !reader->decoder.samples->has_precise_addresses);
}

const struct sample *sample_reader_next(struct sample_reader *reader)
{
    while (reader->stint) {
        const struct sample_record *record = sample_decoder_next(&reader->decoder);
        if (!record)
            begin_stint(reader, reader->stint->next);
        else if (record->code == CODE_DELAY && record->serial == reader->stint->serial)
            reader->switches = record->switches;
        if (!record || !is_wanted(reader, record))
            continue;
        reader->tick = record->tick > reader->tick ? record->tick : reader->tick;
        reader->sample = record->sample;
        reader->sample.time = clock_time(&reader->source->process->clock, reader->tick);
        if (reader->sample.time > reader->to)
            break;
        if (reader->sample.time < reader->from)
            continue;
        follow_trace(reader, reader->sample.time);
        (record->code == CODE_CLOCK ? finish_clock_sample : finish_data_sample)(reader, record);
        if (reader->sample.stack != NO_INDEX)
            return &reader->sample;
    }
    reader->stint = NULL;
    return NULL;
}

void sample_reader_close(struct sample_reader *reader)
{
    if (reader->escort.reader)
        trace_reader_close(reader->escort.reader);
    sample_decoder_free(&reader->decoder);
    object_search_free(&reader->objects);
    free(reader->counters);
    free(reader);
}
