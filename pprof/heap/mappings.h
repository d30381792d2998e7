/* The ranges of a process that are mapped anonymously. */
#ifndef PPROF_HEAP_MAPPINGS_H
#define PPROF_HEAP_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is empty. */
struct mappings {
    void *tree;
    uint64_t bytes, peak_bytes;
};

/* The range replaces whatever it overlaps. */
void mappings_add(struct mappings *mappings, uint64_t start, uint64_t size);

/* Whether any of the range was mapped. */
bool mappings_remove(struct mappings *mappings, uint64_t start, uint64_t size);
void mappings_free(struct mappings *mappings);

#endif
