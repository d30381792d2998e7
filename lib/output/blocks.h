/* Writes a stream's block to the host's container, without copying it. */
#ifndef OUTPUT_BLOCKS_H
#define OUTPUT_BLOCKS_H

#include "lib/format/chunk.h"

/* From now on the trace's full blocks, of `size` bytes at most, take turns in `count` slots. */
void blocks_keep_latest(size_t count, size_t size);

bool block_write(const char *folder, struct chunk_header header, const struct buffer *payload,
                 bool is_full);

#endif
