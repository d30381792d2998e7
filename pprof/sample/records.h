/* Decodes a sample stream, trusting none of it. */
#ifndef PPROF_SAMPLE_RECORDS_H
#define PPROF_SAMPLE_RECORDS_H

#include "pprof/model/stream_index.h"
#include "pprof/sample/samples.h"

/* Each code sets the fields that docs/format-samples.md gives it. */
struct sample_record {
    enum sample_code code;
    int64_t tick;
    uint64_t serial; /* of the thread that it belongs to */
    uint32_t number; /* of that thread in the profile, or NO_INDEX */
    struct cursor name;
    uint32_t module; /* in the catalog */
    uint64_t bias, address, size, instruction, count, delay;
    bool is_in_module, is_mapping;
    struct switches switches;
    enum sample_loss loss;
    struct sample sample; /* with neither time, counters nor object */
    uint64_t counter_mask;
    int64_t counters[MOST_SAMPLE_COUNTERS];
};

/* Start with `samples` and the extent of `blocks` set. */
struct sample_decoder {
    const struct samples *samples;
    struct samples *growing; /* the same, if modules, sites and stacks may be added; else NULL */
    struct stream_reader blocks;
    bool is_malformed; /* some block was */

    struct cursor rest;
    struct sample_record record;
    bool has_thread;
    uint64_t last_address, last_instruction;
    LIST(uint32_t) modules;
    LIST(uint32_t) stacks; /* the previous one and its callers, outermost first */
};

/* Valid until the next call. NULL at the end. */
const struct sample_record *sample_decoder_next(struct sample_decoder *decoder);
void sample_decoder_free(struct sample_decoder *decoder);

/* The stack of one more frame. NO_INDEX if it is new and may not be added. */
uint32_t sample_decoder_stack(const struct sample_decoder *decoder, uint32_t caller,
                              uint32_t module, uint64_t address);

#endif
