#include "pprof/symbols/source_text.h"

#include <stdlib.h>
#include <strings.h>

#include "lib/base/files.h"
#include "pprof/symbols/paths.h"
#include "pprof/symbols/source_chunks.h"
#include "pprof/util/container.h"
#include "pprof/util/folder.h"

bool is_source_file(const char *path)
{
    static const char *const suffixes[] = {
        "c",   "h",   "cc",  "cpp", "cxx", "c++",  "hh",  "hpp", "hxx", "h++", "tcc",
        "tpp", "ipp", "inl", "f",   "for", "ftn",  "fpp", "f77", "f90", "f95", "f03",
        "f08", "inc", "cu",  "cuh", "py",  "java", "s",   "rs",  "jl",  "upc", "hip"};
    const char *name = base_name(path), *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < COUNT_OF(suffixes); i++)
        if (strcasecmp(dot + 1, suffixes[i]) == 0)
            return true;
    return !dot && strstr(path, "/include/c++/") && !strstr(path, "..");
}

static bool find_packed(struct container *file, const char *path, struct buffer *text,
                        uint64_t *modified)
{
    struct chunk chunk;
    for (enum scan_result result; (result = container_next(file, &chunk)) != SCAN_END;) {
        if (result != SCAN_CHUNK || chunk.header.kind != CHUNK_SOURCE)
            continue;
        struct cursor rest = chunk.payload, name = decode_bytes(&rest);
        if (cursor_left(&name) != strlen(path) || memcmp(name.at, path, strlen(path)) != 0 ||
            !chunk_is_intact(&chunk))
            continue;
        *modified = decode_uint(&rest);
        struct cursor content = decode_bytes(&rest);
        buffer_append(text, content.at, cursor_left(&content));
        return true;
    }
    return false;
}

static bool read_packed(const char *symbols_file, const char *path, struct buffer *text,
                        uint64_t *modified)
{
    struct container file;
    if (!container_open(&file, symbols_file))
        return false;
    bool found = find_packed(&file, path, text, modified);
    container_close(&file);
    return found;
}

static bool read_from_disk(const char *target, struct buffer *text, uint64_t *modified)
{
    struct stat status;
    if (!target || !is_source_file(target) || stat(target, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    *modified = modified_ns(&status);
    return buffer_append_file(text, target, LARGEST_PACKED_SOURCE);
}

bool source_text_read(const char *run_folder, const char *path, struct buffer *text,
                      uint64_t *modified)
{
    struct pool pool = {0};
    bool found = read_packed(folder_join(run_folder, SYMBOLS_FILE, &pool), path, text, modified) ||
                 (path[0] == '/' && read_from_disk(path_resolved(path, &pool), text, modified));
    pool_free(&pool);
    return found;
}
