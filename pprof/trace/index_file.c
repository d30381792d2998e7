/* The index as it is stored in a run. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "lib/base/clock.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"

#include "pprof/trace/index.h"
#include "pprof/trace/trace.h"
#include "pprof/util/folder.h"
#include "pprof/util/wire.h"

/* Raise it whenever a scan or a correction of times would come out differently. */
#define INDEX_EDITION 4

static uint64_t mix_header(uint64_t hash, const struct chunk_header *header)
{
    hash = hash_mix(hash, (uint64_t)header->rank << 32 | header->thread);
    hash = hash_mix(hash, (uint64_t)header->sequence << 32 | header->size);
    return hash_mix(hash_mix(hash, header->last_tick), header->checksum);
}

static uint64_t contents_of(const struct trace_index *index, const struct run *run)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < index->streams.chunks.count; i++)
        hash = mix_header(hash, &index->streams.chunks.items[i].header);
    for (size_t i = 0; i < run->index.profiles.count; i++)
        hash = mix_header(hash, &run->index.profiles.items[i].header);
    return hash;
}

/* Headers do not show that damage was mended, as by a copy that has now finished. */
static uint64_t circumstances_of(const struct trace_index *index)
{
    uint64_t hash = 0;
#ifdef HAVE_ZSTD
    hash = 1;
#endif
    for (size_t i = 0; i < index->processes.count; i++) {
        const struct process_index *process = &index->processes.items[i];
        size_t count = 0;
        const struct stream_extent *streams =
            process->traits & TRAIT_DAMAGED
                ? stream_index_rank(&index->streams, process->rank, &count)
                : NULL;
        for (const struct stream_chunk *chunk = count ? streams->first : NULL;
             count && chunk < streams[count - 1].end; chunk++) {
            struct stat status = {0};
            stat(chunk->path, &status);
            hash = hash_mix(hash_mix(hash, status.st_size), status.st_mtim.tv_sec);
            hash = hash_mix(hash, status.st_mtim.tv_nsec);
        }
    }
    return hash;
}

static bool read_whole(const char *path, struct pool *pool, struct cursor *content)
{
    struct stat status;
    int file = open_regular_file(path, &status);
    if (file < 0)
        return false;
    unsigned char *bytes = pool_allocate(pool, (size_t)status.st_size, 1);
    ssize_t got = read_at(file, bytes, (size_t)status.st_size, 0);
    close(file);
    *content = (struct cursor){.at = bytes, .end = bytes + (got > 0 ? got : 0)};
    return got > 0;
}

static bool next_chunk(struct cursor *file, struct chunk *chunk)
{
    return chunk_scan(file, chunk) == SCAN_CHUNK && chunk->header.kind == CHUNK_TRACE_INDEX &&
           chunk_is_intact(chunk);
}

static bool load(struct trace_index *index, const struct run *run)
{
    struct cursor file;
    struct chunk head, chunk;
    if (!read_whole(folder_join(run->store, TRACE_INDEX_FILE, &index->pool), &index->pool, &file) ||
        !next_chunk(&file, &head) || decode_uint(&head.payload) != INDEX_EDITION ||
        decode_uint(&head.payload) != contents_of(index, run))
        return false;
    for (uint64_t left = decode_uint(&head.payload); left > 0; left--)
        if (!next_chunk(&file, &chunk) ||
            !trace_index_decode(index, chunk.header.rank, chunk.payload))
            return false;
    return index->processes.count && decode_uint(&head.payload) == circumstances_of(index);
}

bool trace_index_load(struct trace_index *index, const struct run *run)
{
    if (load(index, run))
        return true;
    for (size_t i = 0; i < index->processes.count; i++)
        free(index->processes.items[i].clock.knots);
    index->processes.count = index->thread_count = 0;
    pool_free(&index->pool);
    return false;
}

static bool write_chunk(int file, uint32_t rank, struct buffer *payload)
{
    struct buffer chunk = {0};
    chunk_append(
        &chunk, (struct chunk_header){.kind = CHUNK_TRACE_INDEX, .rank = rank, .thread = CHUNK_ALL},
        payload);
    bool written = !chunk.failed && write_all(file, chunk.bytes, chunk.size);
    buffer_free(&chunk);
    buffer_clear(payload);
    return written;
}

static bool write_index(int file, const struct trace_index *index, const struct run *run)
{
    struct buffer payload = {0};
    encode_uint(&payload, INDEX_EDITION);
    encode_uint(&payload, contents_of(index, run));
    encode_uint(&payload, index->processes.count);
    encode_uint(&payload, circumstances_of(index));
    bool written = write_chunk(file, CHUNK_ALL, &payload);
    for (size_t i = 0; written && i < index->processes.count; i++) {
        process_index_encode(&index->processes.items[i], &payload);
        written = write_chunk(file, index->processes.items[i].rank, &payload);
    }
    buffer_free(&payload);
    return written;
}

void trace_index_store(const struct trace_index *index, const struct run *run)
{
    struct pool pool = {0};
    const char *path = folder_join(run->store, TRACE_INDEX_FILE, &pool);
    const char *draft =
        pool_printf(&pool, "%s.%016llx.tmp", path,
                    (unsigned long long)hash_mix(getpid(), clock_nanoseconds(CLOCK_REALTIME)));
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file >= 0) {
        bool written = write_index(file, index, run);
        if (close(file) != 0 || !written || rename(draft, path) != 0)
            unlink(draft);
    }
    pool_free(&pool);
}

void trace_index_review(const struct trace_index *index, const struct run *run,
                        struct messages *messages)
{
    if (!index || !index->is_outdated)
        return;
    struct pool pool = {0};
    unlink(folder_join(run->store, TRACE_INDEX_FILE, &pool));
    pool_free(&pool);
    messages_add(
        messages, SEVERITY_DAMAGE,
        "%s: parts of the trace were damaged or removed after it was indexed, and are left "
        "out; run the command again to learn which",
        run->folder);
}
