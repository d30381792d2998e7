#include "lib/format/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/files.h"
#include "lib/base/machine.h"
#include "lib/format/chunk.h"
#include "lib/format/encode.h"

#define NAME_KEY "name"
#define LARGEST_RUN_FILE ((size_t)1024 * 1024)

void run_name_ending(char ending[NAME_ENDING_SIZE], uint32_t id)
{
    snprintf(ending, NAME_ENDING_SIZE, ".%08x" RUN_FOLDER_SUFFIX, id);
}

bool run_path(char path[PATH_MAX], const char *place, const char *program, uint64_t started_ns,
              uint32_t id)
{
    char name[NAME_MAX + 1], ending[NAME_ENDING_SIZE];
    struct tm moment = {0};
    localtime_r(&(time_t){(time_t)(started_ns / SECOND)}, &moment);
    run_name_ending(ending, id);
    snprintf(name, sizeof name, "%.128s.%04d%02d%02d-%02d%02d%02d%s", base_name(program),
             moment.tm_year + 1900, moment.tm_mon + 1, moment.tm_mday, moment.tm_hour,
             moment.tm_min, moment.tm_sec, ending);
    return join_path(path, place, name);
}

/* Readers never meet half of it. */
bool run_rewrite(const char *path, const char *rows, size_t size)
{
    char file[PATH_MAX], draft[PATH_MAX];
    struct buffer payload = PAGED_BUFFER, chunk = PAGED_BUFFER;
    buffer_append(&payload, rows, size);
    encode_pair(&payload, NAME_KEY, base_name(path));
    chunk_append(&chunk,
                 (struct chunk_header){.kind = CHUNK_RUN, .rank = CHUNK_ALL, .thread = CHUNK_ALL},
                 &payload);
    errno = ENOMEM;
    bool named = !chunk.failed && join_path(file, path, RUN_FILE) && join_path(draft, path, ".run");
    bool written = named && write_file_at(draft, O_TRUNC, 0, chunk.bytes, chunk.size) &&
                   rename(draft, file) == 0;
    int error = errno;
    if (named && !written)
        unlink(draft);
    buffer_free(&payload);
    buffer_free(&chunk);
    errno = error;
    return written;
}

bool run_make(const char *path, const char *rows, size_t size)
{
    if (mkdir(path, 0777) != 0)
        return false;
    if (run_rewrite(path, rows, size))
        return true;
    int error = errno;
    rmdir(path);
    errno = error;
    return false;
}

static void find_name(char name[NAME_MAX + 1], const struct buffer *file)
{
    const unsigned char *bytes = (const unsigned char *)buffer_text(file);
    struct chunk chunk;
    if (chunk_scan(&(struct cursor){bytes, bytes + file->size, false}, &chunk) != SCAN_CHUNK ||
        !chunk_is_intact(&chunk))
        return;
    while (cursor_left(&chunk.payload)) {
        struct cursor key = decode_bytes(&chunk.payload), value = decode_bytes(&chunk.payload);
        if (cursor_left(&key) == strlen(NAME_KEY) &&
            memcmp(key.at, NAME_KEY, strlen(NAME_KEY)) == 0)
            snprintf(name, NAME_MAX + 1, "%.*s", (int)cursor_left(&value), value.at);
    }
}

void run_original_name(char name[NAME_MAX + 1], const char *path)
{
    char other[PATH_MAX];
    struct stat status;
    struct buffer file = PAGED_BUFFER;
    snprintf(name, NAME_MAX + 1, "%.*s", NAME_MAX, base_name(realpath(path, other) ? other : path));
    if (join_path(other, path, RUN_FILE) && stat(other, &status) == 0 && S_ISREG(status.st_mode) &&
        buffer_append_file(&file, other, LARGEST_RUN_FILE))
        find_name(name, &file);
    buffer_free(&file);
}

/* Appending is atomic only within one kernel, and containers may all have one name. */
bool run_host_file(char path[PATH_MAX], const char *folder, const char *prefix, const char *suffix)
{
    char name[NAME_MAX + 1];
    struct utsname system = {0};
    uname(&system);
    snprintf(name, sizeof name, "%s-%.*s.%08x%s", prefix, (int)strcspn(system.nodename, "/"),
             system.nodename, (uint32_t)(machine_identity() >> 32), suffix);
    return join_path(path, folder, name);
}

bool run_append(const char *folder, const struct buffer *chunks, int flags)
{
    char path[PATH_MAX];
    errno = ENOMEM;
    return !chunks->failed && run_host_file(path, folder, "host", CONTAINER_SUFFIX) &&
           write_file_at(path, O_APPEND | flags, 0, chunks->bytes, chunks->size);
}
