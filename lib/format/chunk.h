/* The container: a file is a series of self-describing, checksummed chunks. */
#ifndef FORMAT_CHUNK_H
#define FORMAT_CHUNK_H

#include "lib/base/buffer.h"
#include "lib/format/decode.h"
#include "lib/format/format.h"

#define CHUNK_HEADER_SIZE 64
#define CHUNK_ALIGNMENT 8
#define CHUNK_ALL UINT32_MAX /* as a rank: the whole run; as a thread: the whole process */

struct chunk_header {
    uint16_t version;
    uint16_t kind;
    uint16_t encoding;
    uint32_t rank;
    uint32_t thread;
    uint32_t sequence;
    uint32_t size;
    uint64_t first_tick;
    uint64_t last_tick;
    uint64_t checksum;
};

/* Appends header, payload and padding. Fills in the header's version, size and checksum. */
void chunk_append(struct buffer *out, struct chunk_header header, const struct buffer *payload);
void chunk_encode_header(unsigned char bytes[CHUNK_HEADER_SIZE], struct chunk_header header,
                         const struct buffer *payload);

struct chunk {
    struct chunk_header header;
    struct cursor payload;
};

enum scan_result {
    SCAN_END,
    SCAN_CHUNK,     /* the header is sound; chunk_is_intact() checks the payload */
    SCAN_NEWER,     /* a later format version, given in header.version, was skipped */
    SCAN_TRUNCATED, /* the file ends, or another chunk starts, inside the payload */
    SCAN_DAMAGED,   /* `payload` spans bytes that belong to no chunk */
};

/* Steps through a file's bytes. After damage it carries on at the next chunk, which may start at
 * any byte. It passes over fillers. */
enum scan_result chunk_scan(struct cursor *file, struct chunk *chunk);
bool chunk_is_intact(const struct chunk *chunk);

/* Whether it is sound. Unlike a scan, this shows fillers. */
bool chunk_read_header(const unsigned char bytes[CHUNK_HEADER_SIZE], struct chunk_header *header);

#endif
