#include "pprof/symbols/packing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "pprof/symbols/source_chunks.h"
#include "pprof/symbols/symbol_chunks.h"
#include "pprof/util/container.h"
#include "pprof/util/folder.h"

#define LOCK_ATTEMPTS 1000
#define LOCK_PAUSE_US 10000

struct reading {
    struct answer_store *store;
    struct source_set sources;
    struct buffer *kept; /* if not NULL, receives the chunks that a new symbols file must repeat */
    bool is_damaged;
    int error; /* why an existing symbols file could not be read */
};

static void keep(struct reading *reading, const unsigned char *start, const unsigned char *end)
{
    static const char zeros[CHUNK_ALIGNMENT];
    if (!reading->kept)
        return;
    buffer_append(reading->kept, start, (size_t)(end - start));
    buffer_append(reading->kept, zeros, -reading->kept->size % CHUNK_ALIGNMENT);
}

static bool is_plain(const struct chunk *chunk, enum chunk_kind kind)
{
    return chunk->header.kind == kind && chunk->header.encoding == 0;
}

/* Returns false if the chunk is damaged. */
static bool read_chunk(struct reading *reading, const struct chunk *chunk, bool is_symbols_file)
{
    if (is_plain(chunk, CHUNK_SYMBOLS))
        return chunk_is_intact(chunk) && symbol_chunk_read(reading->store, chunk->payload);
    bool is_source = is_plain(chunk, CHUNK_SOURCE);
    if ((is_source || is_symbols_file) && !chunk_is_intact(chunk))
        return false;
    if (is_source)
        source_chunk_read(&reading->sources, chunk->payload);
    if (is_symbols_file)
        keep(reading, chunk->payload.at - CHUNK_HEADER_SIZE, chunk->payload.end);
    return true;
}

/* Returns 0 or an errno value. */
static int read_container(struct reading *reading, const char *path, bool is_symbols_file)
{
    struct container file;
    if (!container_open(&file, path))
        return errno == ENOENT || errno == EINVAL ? 0 : errno;
    struct chunk chunk;
    for (enum scan_result result; (result = container_next(&file, &chunk)) != SCAN_END;) {
        bool is_sound = result == SCAN_CHUNK && read_chunk(reading, &chunk, is_symbols_file);
        if (is_symbols_file && result == SCAN_NEWER)
            keep(reading, chunk.payload.at, chunk.payload.end);
        else if (is_symbols_file && !is_sound)
            reading->is_damaged = true;
    }
    container_close(&file);
    return 0;
}

/* Merged runs have their symbols under other names, so every container counts. */
static void read_run(struct reading *reading, const char *run_folder)
{
    struct listing listing;
    if (!folder_list(run_folder, "", CONTAINER_SUFFIX, &reading->store->pool, &listing))
        reading->error = errno;
    for (size_t i = 0; i < listing.paths.count; i++) {
        bool is_symbols_file = strcmp(basename(listing.paths.items[i]), SYMBOLS_FILE) == 0;
        /* It can be gigabytes, and no writer puts symbols in it. */
        if (strcmp(basename(listing.paths.items[i]), PROFILE_FILE) == 0)
            continue;
        int error = read_container(reading, listing.paths.items[i], is_symbols_file);
        if (is_symbols_file)
            reading->error = error;
    }
    free(listing.paths.items);
}

static struct packed_state finish_reading(struct reading *reading)
{
    struct packed_state state = {reading->sources.packed, reading->sources.missing,
                                 reading->is_damaged};
    source_set_free(&reading->sources);
    return state;
}

struct packed_state packing_read(const char *run_folder, struct answer_store *store)
{
    struct reading reading = {.store = store};
    read_run(&reading, run_folder);
    return finish_reading(&reading);
}

/* Where the file system has no locks, the last packer wins and the next read adds the rest. */
static int wait_for_other_packers(int folder)
{
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return 0;
        usleep(LOCK_PAUSE_US);
    }
    return EBUSY;
}

/* The packer's own umask and group must not decide who can read the run. */
static void share_like_run(int file, int folder)
{
    struct stat run;
    if (fstatat(folder, RUN_FILE, &run, 0) != 0 && fstat(folder, &run) != 0)
        return;
    mode_t mode = run.st_mode & 0666;
    /* If the group cannot be the run's, it gets no more than anyone else. */
    if (fchown(file, run.st_uid, run.st_gid) != 0 && fchown(file, (uid_t)-1, run.st_gid) != 0)
        mode = (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << 3;
    fchmod(file, mode);
}

static int write_durably(int file, const struct buffer *content)
{
    if (!write_all(file, content->bytes, content->size))
        return errno;
    return fsync(file) == 0 || errno == EINVAL ? 0 : errno;
}

/* Readers see the old file or the new one, never a part. */
static int replace_symbols_file(const char *run_folder, int folder, const struct buffer *content)
{
    if (content->failed)
        return ENOMEM;
    char draft[PATH_MAX];
    if (!join_path(draft, run_folder, ".symbols-XXXXXX"))
        return errno;
    int file = mkostemp(draft, O_CLOEXEC);
    int error = file < 0 ? errno : write_durably(file, content);
    if (file >= 0) {
        share_like_run(file, folder);
        if (close(file) != 0 && !error)
            error = errno;
        if (!error && renameat(AT_FDCWD, draft, folder, SYMBOLS_FILE) != 0)
            error = errno;
        if (error)
            unlink(draft);
    }
    return error;
}

static int merge_and_write(const char *run_folder, int folder, struct answer_store *store,
                           bool with_sources, struct packed_state *state)
{
    struct buffer content = {0};
    struct reading reading = {.store = store, .kept = &content};
    read_run(&reading, run_folder);
    size_t sources_before = reading.sources.packed;
    if (with_sources)
        source_chunks_write(&reading.sources, store, &content);
    int error = reading.error;
    if (!error && (reading.is_damaged || reading.sources.packed > sources_before ||
                   answers_need_packing(store))) {
        symbol_chunks_write(store, &content);
        error = replace_symbols_file(run_folder, folder, &content);
    }
    buffer_free(&content);
    reading.is_damaged &= error != 0;
    *state = finish_reading(&reading);
    return error;
}

bool packing_write(const char *run_folder, struct answer_store *store, bool with_sources,
                   struct packed_state *state)
{
    int folder = open(run_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    int error = wait_for_other_packers(folder);
    if (!error)
        error = merge_and_write(run_folder, folder, store, with_sources, state);
    close(folder);
    errno = error;
    return !error;
}
