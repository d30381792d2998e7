#include "pprof/model/stream_index.h"

#include <stdlib.h>
#include <unistd.h>

#include "config.h"
#include "lib/base/files.h"
#include "pprof/model/run.h"
#include "pprof/util/container.h"
#include "pprof/util/folder.h"
#include "pprof/util/order.h"
#include "pprof/util/wire.h"

#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

static void add_file(struct stream_index *index, enum chunk_kind kind, const char *path)
{
    struct container file;
    if (!container_open(&file, path))
        return;
    struct chunk chunk;
    for (enum scan_result result; (result = container_next(&file, &chunk)) != SCAN_END;)
        if ((result == SCAN_CHUNK || result == SCAN_TRUNCATED) && chunk.header.kind == kind)
            LIST_APPEND(index->chunks,
                        (struct stream_chunk){chunk.header, path, container_offset(&file, &chunk)});
    container_close(&file);
}

static int in_reading_order(const void *first, const void *second)
{
    const struct chunk_header *a = &((const struct stream_chunk *)first)->header;
    const struct chunk_header *b = &((const struct stream_chunk *)second)->header;
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    return a->sequence != b->sequence ? COMPARE(a->sequence, b->sequence)
                                      : COMPARE(b->last_tick, a->last_tick);
}

static void list_streams(struct stream_index *index)
{
    for (size_t i = 0; i < index->chunks.count; i++) {
        const struct stream_chunk *chunk = &index->chunks.items[i];
        const struct chunk_header *header = &chunk->header;
        if (i == 0 || chunk[-1].header.rank != header->rank ||
            chunk[-1].header.thread != header->thread)
            LIST_APPEND(index->streams,
                        (struct stream_extent){header->rank, header->thread, chunk, chunk});
        index->streams.items[index->streams.count - 1].end++;
    }
}

void stream_index_open(struct stream_index *index, const struct run *run, enum chunk_kind kind)
{
    *index = (struct stream_index){0};
    if (run->unsaved_file >= 0)
        add_file(index, kind, pool_printf(&index->pool, "/proc/self/fd/%d", run->unsaved_file));
    struct listing files = {0};
    folder_list(run->store, "", CONTAINER_SUFFIX, &index->pool, &files);
    for (size_t i = 0; i < files.paths.count; i++)
        if (strcmp(base_name(files.paths.items[i]), TRACE_INDEX_FILE) != 0)
            add_file(index, kind, files.paths.items[i]);
    free(files.paths.items);
    if (index->chunks.count)
        qsort(index->chunks.items, index->chunks.count, sizeof *index->chunks.items,
              in_reading_order);
    list_streams(index);
}

void stream_index_close(struct stream_index *index)
{
    free(index->chunks.items);
    free(index->streams.items);
    pool_free(&index->pool);
}

const struct stream_extent *stream_index_rank(const struct stream_index *index, uint32_t rank,
                                              size_t *count)
{
    const struct stream_extent *streams = index->streams.items;
    size_t first = 0;
    for (size_t end = index->streams.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (streams[middle].rank < rank)
            first = middle + 1;
        else
            end = middle;
    }
    for (*count = 0; first + *count < index->streams.count; ++*count)
        if (streams[first + *count].rank != rank)
            break;
    return *count ? &streams[first] : NULL;
}

void stream_index_describe(const struct stream_index *index, uint32_t rank, struct buffer *out)
{
    size_t count;
    const struct stream_extent *streams = stream_index_rank(index, rank, &count);
    const struct stream_chunk *first = streams ? streams->first : NULL;
    count = streams ? (size_t)(streams[count - 1].end - first) : 0;
    encode_uint(out, count);
    for (size_t i = 0; i < count; i++) {
        WIRE_PUT(out, first[i]);
        wire_put_text(out, i && first[i].path == first[i - 1].path ? NULL : first[i].path);
    }
}

void stream_index_take(struct stream_index *index, size_t ranks, struct cursor *in)
{
    const char *path = "";
    for (; ranks > 0; ranks--)
        for (size_t left = decode_count(in); left > 0; left--) {
            struct stream_chunk chunk;
            WIRE_TAKE(in, chunk);
            const char *other = wire_take_text(in);
            chunk.path = path = other ? other : path;
            LIST_APPEND(index->chunks, chunk);
        }
    list_streams(index);
}

/* These return NULL, or what is wrong with the chunk. */
static const char *read_payload(const struct stream_chunk *chunk, unsigned char *bytes)
{
    struct stat status;
    int file = open_regular_file(chunk->path, &status);
    if (file < 0)
        return "can no longer be opened";
    const char *problem = container_read_payload(file, &chunk->header, chunk->offset, bytes);
    close(file);
    return problem;
}

#ifdef HAVE_ZSTD
static const char *decompress(struct stream_reader *reader, const void *packed, size_t packed_size)
{
    unsigned long long room = ZSTD_getFrameContentSize(packed, packed_size);
    if (room == ZSTD_CONTENTSIZE_UNKNOWN)
        room = LARGEST_STREAM_BLOCK;
    if (room > LARGEST_STREAM_BLOCK)
        return "is damaged";
    size_t size = ZSTD_decompress(LIST_RESERVE(reader->bytes, room), room, packed, packed_size);
    reader->bytes.count = size;
    return ZSTD_isError(size) ? "is damaged" : NULL;
}
#else
static const char *decompress(struct stream_reader *reader, const void *packed, size_t packed_size)
{
    (void)reader, (void)packed, (void)packed_size;
    return "is compressed, and this pprof was built without libzstd-dev";
}
#endif

static const char *fetch(struct stream_reader *reader, const struct stream_chunk *chunk)
{
    size_t size = chunk->header.size;
    if (size > LARGEST_STREAM_BLOCK)
        return "is damaged";
    if (chunk->header.encoding == ENCODING_PLAIN) {
        reader->bytes.count = size;
        return read_payload(chunk, LIST_RESERVE(reader->bytes, size));
    }
    if (chunk->header.encoding != ENCODING_ZSTD)
        return "has an encoding that needs a newer pprof";
    unsigned char *packed = allocate(size, 1);
    const char *problem = read_payload(chunk, packed);
    if (!problem)
        problem = decompress(reader, packed, size);
    free(packed);
    return problem;
}

bool stream_reader_next(struct stream_reader *reader, struct cursor *block)
{
    uint64_t expected = reader->next_sequence;
    while (reader->rest.first < reader->rest.end) {
        const struct stream_chunk *chunk = reader->rest.first++;
        if (chunk->header.sequence < expected)
            continue;
        reader->next_sequence = (uint64_t)chunk->header.sequence + 1;
        const char *problem = fetch(reader, chunk);
        if (problem) {
            reader->problem = problem;
            continue;
        }
        reader->lost_blocks += chunk->header.sequence - expected;
        reader->chunk = chunk;
        *block = (struct cursor){.at = reader->bytes.items,
                                 .end = reader->bytes.items + reader->bytes.count};
        return true;
    }
    reader->lost_blocks += reader->next_sequence - expected;
    return false;
}

void stream_reader_free(struct stream_reader *reader)
{
    free(reader->bytes.items);
}
