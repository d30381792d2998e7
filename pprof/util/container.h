/* Reads a container file: all its chunks in order, or one whose place is known. */
#ifndef PPROF_UTIL_CONTAINER_H
#define PPROF_UTIL_CONTAINER_H

#include "lib/format/chunk.h"

struct container {
    struct cursor rest;
    unsigned char *bytes; /* NULL for an empty file */
    size_t size, released;
};

/* Fails with errno set, as open_regular_file() does. If true, the container must be closed. */
bool container_open(struct container *container, const char *path);
void container_close(struct container *container);

/* As chunk_scan(). Memory does not grow with the file. */
enum scan_result container_next(struct container *container, struct chunk *chunk);

static inline uint64_t container_offset(const struct container *container,
                                        const struct chunk *chunk)
{
    return (uint64_t)(chunk->payload.at - container->bytes);
}

/* Reads the payload at that offset into `bytes`. Returns NULL, or what is wrong with the chunk. */
const char *container_read_payload(int file, const struct chunk_header *header, uint64_t offset,
                                   unsigned char *bytes);

#endif
