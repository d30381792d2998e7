/* Records that are too many to keep in memory. They reach the run in blocks, each one a chunk. */
#ifndef OUTPUT_STREAMS_H
#define OUTPUT_STREAMS_H

#include <stdbool.h>

#include "lib/core/stream.h"

/* `number` is the thread of its chunks, and must be new for the kind. The stream lasts as long as
 * the process. NULL if the process is not measured, or without memory. */
struct stream *stream_open(enum chunk_kind kind, uint32_t number, size_t capacity)
    SHARED(stream_open);

/* Sends the block on its way, compressed, and starts an empty one with the next sequence number.
 * It keeps errno, and may be called from inside malloc. Whatever is never flushed still reaches the
 * run, however the process ends. False if the run's folder would not take it. */
bool stream_flush(struct stream *stream) SHARED(stream_flush);

/* Whether blocks have piled up for lack of a folder. */
bool streams_hold_too_much(void);

/* For lib/output, once the run's folder is settled. */
void streams_release_held_blocks(void);
void streams_write_open_blocks(void);

#endif
