#include "pprof/model/chunk_index.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Scanned pages are given back in steps of this size, a multiple of any page size. */
#define RELEASE_STEP ((size_t)8 << 20)

static void add_run_chunk(struct chunk_index *index, const char *path, struct chunk *chunk)
{
    if (index->facts.pairs.count)
        return;
    if (chunk->header.encoding == 0 && chunk_is_intact(chunk)) {
        attributes_decode(&index->facts, &chunk->payload, &index->pool);
        if (!chunk->payload.failed)
            return;
    }
    index->facts.pairs.count = 0;
    messages_add(index->messages, SEVERITY_DAMAGE,
                 "%s: the description of the run is damaged; its command and settings are lost",
                 path);
}

static void add_scanned(struct chunk_index *index, struct chunk *chunk, enum scan_result result,
                        struct chunk_place place)
{
    if (result == SCAN_DAMAGED) {
        messages_add(index->messages, SEVERITY_DAMAGE,
                     "%s: skipped %zu damaged bytes at offset %zu", place.path,
                     cursor_left(&chunk->payload), (size_t)place.offset);
    } else if (result == SCAN_NEWER) {
        index->newer_version = chunk->header.version;
        messages_add(index->messages, SEVERITY_DAMAGE,
                     "%s: skipped data in format version %u, which needs a newer pprof", place.path,
                     index->newer_version);
    } else {
        index->found_chunk = true;
        place.header = chunk->header;
        place.truncated = result == SCAN_TRUNCATED;
        if (chunk->header.kind == CHUNK_RUN)
            add_run_chunk(index, place.path, chunk);
        else if (chunk->header.kind == CHUNK_PROFILE && chunk->header.rank <= INT32_MAX)
            LIST_APPEND(index->profiles, place);
    }
}

static void scan(struct chunk_index *index, const char *path, unsigned char *bytes, size_t size)
{
    struct cursor file = {.at = bytes, .end = bytes + size};
    size_t released = 0;
    struct chunk chunk;
    for (enum scan_result result; (result = chunk_scan(&file, &chunk)) != SCAN_END;) {
        struct chunk_place place = {.path = path, .offset = (uint64_t)(chunk.payload.at - bytes)};
        add_scanned(index, &chunk, result, place);
        for (; released + RELEASE_STEP <= (size_t)(file.at - bytes); released += RELEASE_STEP)
            madvise(bytes + released, RELEASE_STEP, MADV_DONTNEED);
    }
}

static const char *scan_file(struct chunk_index *index, const char *path, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a plain file";
    size_t size = (size_t)status.st_size;
    if (size == 0)
        return NULL;
    unsigned char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return strerror(errno);
    scan(index, path, bytes, size);
    munmap(bytes, size);
    return NULL;
}

static void close_file(struct chunk_index *index)
{
    if (index->open_path)
        close(index->open_file);
    index->open_path = NULL;
}

static bool switch_to_file(struct chunk_index *index, const char *path)
{
    if (index->open_path != path) {
        close_file(index);
        /* Without O_NONBLOCK, a pipe with the right name would hang the report. */
        index->open_file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        index->open_path = index->open_file < 0 ? NULL : path;
    }
    return index->open_path != NULL;
}

void chunk_index_add_file(struct chunk_index *index, const char *path)
{
    const char *problem =
        switch_to_file(index, path) ? scan_file(index, path, index->open_file) : strerror(errno);
    if (problem)
        messages_add(index->messages, SEVERITY_DAMAGE, "cannot read %s: %s", path, problem);
}

static int by_rank_latest_first(const void *first, const void *second)
{
    const struct chunk_header *a = &((const struct chunk_place *)first)->header;
    const struct chunk_header *b = &((const struct chunk_place *)second)->header;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->sequence != b->sequence)
        return a->sequence > b->sequence ? -1 : 1;
    return ((const struct chunk_place *)first)->truncated -
           ((const struct chunk_place *)second)->truncated;
}

void chunk_index_sort(struct chunk_index *index)
{
    if (index->profiles.count)
        qsort(index->profiles.items, index->profiles.count, sizeof(struct chunk_place),
              by_rank_latest_first);
}

const char *chunk_index_fetch(struct chunk_index *index, const struct chunk_place *place,
                              struct cursor *payload)
{
    if (place->truncated)
        return "is cut short";
    if (place->header.encoding != 0)
        return "has an encoding that needs a newer pprof";
    if (!switch_to_file(index, place->path))
        return "can no longer be opened";
    size_t size = place->header.size;
    unsigned char *bytes = LIST_RESERVE(index->payload, size);
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(index->open_file, bytes + done, size - done, (off_t)(place->offset + done));
        if (got <= 0)
            return "cannot be read";
        done += (size_t)got;
    }
    *payload = (struct cursor){.at = bytes, .end = bytes + size};
    return chunk_is_intact(&(struct chunk){place->header, *payload}) ? NULL : "is damaged";
}

uint64_t chunk_index_number(const struct chunk_index *index, const char *key)
{
    const char *text = attributes_find(&index->facts, key);
    return text ? strtoull(text, NULL, 10) : 0;
}

void chunk_index_free(struct chunk_index *index)
{
    close_file(index);
    free(index->facts.pairs.items);
    free(index->profiles.items);
    free(index->payload.items);
    pool_free(&index->pool);
}
