/* The streams of a run, such as its heap records: where their blocks are, and a way to read them in
 * order. An index does not change once it is open, so threads may share it, each with its own
 * readers. */
#ifndef PPROF_MODEL_STREAM_INDEX_H
#define PPROF_MODEL_STREAM_INDEX_H

#include "lib/format/chunk.h"
#include "pprof/util/memory.h"

/* A block that claims to be larger counts as damaged. */
#define LARGEST_STREAM_BLOCK ((size_t)16 << 20)

struct run;

struct stream_chunk {
    struct chunk_header header;
    const char *path;
    uint64_t offset; /* of the payload */
};

/* The chunks of one stream, by sequence and then latest first. */
struct stream_extent {
    uint32_t rank, number;
    const struct stream_chunk *first, *end;
};

struct stream_index {
    LIST(struct stream_chunk) chunks;
    LIST(struct stream_extent) streams; /* by rank and number */
    struct pool pool;
};

/* Damage to the files is left for the run to report. */
void stream_index_open(struct stream_index *index, const struct run *run, enum chunk_kind kind);
void stream_index_close(struct stream_index *index);

/* The first of a rank's `count` streams. */
const struct stream_extent *stream_index_rank(const struct stream_index *index, uint32_t rank,
                                              size_t *count);

/* For another thread or process. It takes as many ranks as were described, which must be in order,
 * into an empty index. The cursor's bytes must outlive that. */
void stream_index_describe(const struct stream_index *index, uint32_t rank, struct buffer *out);
void stream_index_take(struct stream_index *index, size_t ranks, struct cursor *in);

/* Start with only `rest` set, to a copy of a stream's extent. It keeps no file open. */
struct stream_reader {
    struct stream_extent rest;
    const struct stream_chunk *chunk; /* of the current block */
    uint64_t next_sequence;
    uint64_t lost_blocks; /* so far; a missing end cannot be seen */
    const char *problem;  /* with the last chunk that was unusable, as in "is damaged"; or NULL */
    LIST(unsigned char) bytes;
};

/* The next block that can be read, decompressed and valid until the next call. False at the end. */
bool stream_reader_next(struct stream_reader *reader, struct cursor *block);
void stream_reader_free(struct stream_reader *reader);

#endif
