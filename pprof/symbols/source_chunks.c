#include "pprof/symbols/source_chunks.h"

#include <string.h>

#include "lib/format/encode.h"
#include "pprof/symbols/paths.h"

/* Returns whether the path is new to the set. */
static bool add_path(struct source_set *sources, const void *path, size_t size)
{
    size_t known = sources->paths.count;
    return map_index(&sources->paths, path, size) == known;
}

void source_chunk_read(struct source_set *sources, struct cursor payload)
{
    struct cursor path = decode_bytes(&payload);
    sources->packed += add_path(sources, path.at, cursor_left(&path));
}

static bool write_source(const char *path, struct buffer *out)
{
    /* A relative path would name a file in whatever folder pprof happens to run. */
    struct stat status;
    if (path[0] != '/' || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct buffer content = {0}, payload = {0};
    bool was_read = buffer_append_file(&content, path, LARGEST_PACKED_SOURCE);
    if (was_read) {
        const struct chunk_header header = {
            .kind = CHUNK_SOURCE, .rank = CHUNK_ALL, .thread = CHUNK_ALL};
        encode_text(&payload, path);
        encode_uint(&payload, modified_ns(&status));
        encode_bytes(&payload, content.bytes, content.size);
        chunk_append(out, header, &payload);
    }
    buffer_free(&content);
    buffer_free(&payload);
    return was_read;
}

static void write_sources_of(struct source_set *sources, const struct resolution *resolution,
                             struct buffer *out)
{
    for (size_t i = 0; i < resolution->frame_count; i++) {
        const char *path = resolution->frames[i].file;
        if (!path[0] || !add_path(sources, path, strlen(path)))
            continue;
        if (write_source(path, out))
            sources->packed++;
        else
            sources->missing++;
    }
}

void source_chunks_write(struct source_set *sources, const struct answer_store *store,
                         struct buffer *out)
{
    for (size_t i = 0; i < store->modules.count; i++) {
        const struct module_answers *module = store->modules.items[i];
        for (size_t j = 0; j < module->answers.count; j++)
            write_sources_of(sources, &module->answers.items[j]->resolution, out);
    }
}

void source_set_free(struct source_set *sources)
{
    map_clear(&sources->paths);
}
