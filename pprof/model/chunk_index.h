/* Where a run's chunks are, learnt from their headers alone. Payloads are fetched one at a time,
 * so neither memory nor open files grow with the size of the run. */
#ifndef PPROF_MODEL_CHUNK_INDEX_H
#define PPROF_MODEL_CHUNK_INDEX_H

#include "lib/format/chunk.h"
#include "pprof/model/profile.h"
#include "pprof/util/messages.h"

struct chunk_place {
    struct chunk_header header;
    const char *path;
    uint64_t offset; /* of the payload */
    bool truncated;
};

/* Start with only `messages` set. */
struct chunk_index {
    struct messages *messages;
    struct attributes facts;           /* of the run chunk */
    LIST(struct chunk_place) profiles; /* by rank and then latest first, once sorted */
    bool found_chunk;
    unsigned newer_version; /* of a chunk that was skipped, or 0 */
    const char *open_path;
    int open_file;
    LIST(unsigned char) payload;
    struct pool pool;
};

/* Reports damage to the messages. The path must outlive the index. */
void chunk_index_add_file(struct chunk_index *index, const char *path);
void chunk_index_sort(struct chunk_index *index);

/* Returns NULL and a payload that lasts until the next fetch, or what is wrong with the chunk. */
const char *chunk_index_fetch(struct chunk_index *index, const struct chunk_place *place,
                              struct cursor *payload);

/* A number from the run chunk, or 0. */
uint64_t chunk_index_number(const struct chunk_index *index, const char *key);
void chunk_index_free(struct chunk_index *index);

#endif
