/* Source files as the source chunks of docs/format.md. */
#ifndef PPROF_SYMBOLS_SOURCE_CHUNKS_H
#define PPROF_SYMBOLS_SOURCE_CHUNKS_H

#include "lib/format/chunk.h"
#include "pprof/symbols/answers.h"

#define LARGEST_PACKED_SOURCE (4 << 20)

/* The paths of the sources that were packed or tried. All zeros is an empty set. */
struct source_set {
    struct map paths;
    size_t packed;
    size_t missing;
};

/* Notes a source that the run already holds. */
void source_chunk_read(struct source_set *sources, struct cursor payload);

/* Appends a chunk for each file that the answers name and the set lacks. */
void source_chunks_write(struct source_set *sources, const struct answer_store *store,
                         struct buffer *out);

void source_set_free(struct source_set *sources);

#endif
