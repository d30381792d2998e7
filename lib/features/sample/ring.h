/* The records that the kernel writes for samples of data addresses. */
#ifndef SAMPLE_RING_H
#define SAMPLE_RING_H

#include "lib/base/perf_file.h"
#include "lib/features/sample/scribe.h"

#define RING_SAMPLE_TYPE                                                                           \
    (PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_WEIGHT |  \
     PERF_SAMPLE_DATA_SRC)

/* What follows the header of such a sample. */
struct ring_sample {
    uint64_t instruction, time, address, id, weight, source;
};

/* All zeros has none. */
struct ring {
    struct perf_event_mmap_page *page;
    const unsigned char *data;
    size_t size; /* a power of two */
    uint64_t lost;
};

bool ring_map(struct ring *ring, const struct perf_file *file);
void ring_unmap(struct ring *ring);
bool ring_is_empty(const struct ring *ring);

/* Takes the oldest sample, and adds what the kernel dropped before it to `lost`. */
bool ring_next(struct ring *ring, struct ring_sample *sample);

/* From a load's `source`. */
enum memory_level level_of_source(uint64_t source);

#endif
