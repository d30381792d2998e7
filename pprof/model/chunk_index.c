#include "pprof/model/chunk_index.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "pprof/util/container.h"
#include "pprof/util/folder.h"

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
        struct stat status;
        index->open_file = open_regular_file(path, &status);
        index->open_path = index->open_file < 0 ? NULL : path;
    }
    return index->open_path != NULL;
}

void chunk_index_add_file(struct chunk_index *index, const char *path)
{
    struct container file;
    if (!container_open(&file, path)) {
        messages_add(index->messages, SEVERITY_DAMAGE, "cannot read %s: %s", path,
                     errno == EINVAL ? "it is not a plain file" : strerror(errno));
        return;
    }
    struct chunk chunk;
    for (enum scan_result result; (result = container_next(&file, &chunk)) != SCAN_END;)
        add_scanned(index, &chunk, result,
                    (struct chunk_place){.path = path, .offset = container_offset(&file, &chunk)});
    container_close(&file);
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
    unsigned char *bytes = LIST_RESERVE(index->payload, place->header.size);
    *payload = (struct cursor){.at = bytes, .end = bytes + place->header.size};
    return container_read_payload(index->open_file, &place->header, place->offset, bytes);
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
