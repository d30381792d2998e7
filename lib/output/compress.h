/* zstd, loaded on demand. */
#ifndef OUTPUT_COMPRESS_H
#define OUTPUT_COMPRESS_H

#include "lib/base/buffer.h"
#include "lib/format/format.h"

/* Calls dlopen, the first time. */
void compression_load(void);

/* Appends the bytes, compressed if that can be done, and returns how. It never calls malloc. */
enum chunk_encoding compress_into(struct buffer *out, const void *bytes, size_t size, int level);

#endif
