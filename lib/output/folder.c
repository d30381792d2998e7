#include "lib/output/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/base/launcher.h"
#include "lib/base/machine.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/root.h"
#include "lib/core/timebase.h"
#include "lib/format/format.h"
#include "lib/format/monitor.h"
#include "lib/format/run_folder.h"
#include "lib/output/description.h"

#define FALLBACK_PLACES 4
#define CLAIMS_PREFIX "ranks"
#define MOST_ATTEMPTS 10000
#define LOCK_WAIT_MS 5000
#define LOCK_POLL_MS 5

static const char *fallback_place(unsigned number)
{
    const char *places[FALLBACK_PLACES] = {process_start_directory(), getenv("HOME"),
                                           getenv("TMPDIR"), "/tmp"};
    return places[number] && places[number][0] == '/' ? places[number] : NULL;
}

static bool make_run(const char *path)
{
    const struct blob *rows = database()->process.description;
    return rows ? run_make(path, rows->bytes, rows->size) : run_make(path, "", 0);
}

static bool make_named_run(char path[PATH_MAX], const char *place, uint32_t id)
{
    if (!run_path(path, place, program_name(), timebase_started_ns(), id))
        return false;
    record_folder_to_come(path);
    return make_run(path);
}

static bool create_in(char path[PATH_MAX], const char *place, const struct job_description *job)
{
    (void)job;
    uint64_t seed = hash_mix(timebase_started_ns(), (uint64_t)getpid());
    for (uint64_t attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (make_named_run(path, place, (uint32_t)hash_mix(seed, attempt)))
            return true;
        if (errno != EEXIST)
            break;
    }
    return false;
}

static bool find_run(char path[PATH_MAX], const char *place, uint32_t id)
{
    char ending[NAME_ENDING_SIZE];
    run_name_ending(ending, id);
    DIR *listing = opendir(place);
    bool found = false;
    for (const struct dirent *entry; listing && !found && (entry = readdir(listing));) {
        const char *match = strstr(entry->d_name, ending);
        found = match && strcmp(match, ending) == 0 && join_path(path, place, entry->d_name);
    }
    if (listing)
        closedir(listing);
    return found;
}

/* The name has the first comer's start time in it, so the ranks take turns to look and make. A
 * folder serves as the lock because mkdir is atomic on every file system. */
static bool find_or_make_run(char path[PATH_MAX], const char *place, uint32_t id)
{
    char name[32], lock[PATH_MAX];
    snprintf(name, sizeof name, ".%08x.lock", id);
    if (!join_path(lock, place, name))
        return false;
    for (int waited = 0; waited < LOCK_WAIT_MS; waited += LOCK_POLL_MS) {
        if (find_run(path, place, id))
            return true;
        if (mkdir(lock, 0700) == 0)
            break;
        if (errno != EEXIST)
            return false;
        sleep_milliseconds(LOCK_POLL_MS);
    }
    bool ready = find_run(path, place, id) || make_named_run(path, place, id);
    int error = errno;
    rmdir(lock);
    errno = error;
    return ready;
}

/* Of the lines for one rank in the host's list, the first counts. Fails with EEXIST if that is
 * another process's. */
static bool claim_rank(const char *folder, int rank)
{
    char path[PATH_MAX], line[96];
    int prefix = snprintf(line, sizeof line, "\n%d ", rank);
    int length = prefix + snprintf(line + prefix, sizeof line - (size_t)prefix, "%d %" PRIu64 ";",
                                   (int)getpid(), timebase_started_ns());
    struct buffer list = PAGED_BUFFER;
    bool posted = run_host_file(path, folder, CLAIMS_PREFIX, ".txt") &&
                  write_file_at(path, O_APPEND, 0, line, (size_t)length) &&
                  buffer_append_file(&list, path, SIZE_MAX - 1);
    int error = posted ? EEXIST : errno;
    const char *first = memmem(buffer_text(&list), list.size, line, (size_t)prefix);
    bool claimed = posted && first && strncmp(first, line, (size_t)length) == 0;
    buffer_free(&list);
    errno = error;
    return claimed;
}

/* A script may start several programs in turn on each rank. Each takes the next free run. */
static bool join_in(char path[PATH_MAX], const char *place, const struct job_description *job)
{
    for (uint64_t attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        uint32_t id = (uint32_t)hash_mix(hash_mix(launcher()->job, (uint64_t)job->ranks), attempt);
        char finished[PATH_MAX];
        if (!find_or_make_run(path, place, id) || !join_path(finished, path, PROFILE_FILE))
            return false;
        /* Ranks that were told of it by rank 0 have made no claim. */
        if (access(finished, F_OK) == 0)
            continue;
        if (claim_rank(path, job->rank))
            return true;
        if (errno != EEXIST)
            break;
    }
    return false;
}

typedef bool run_maker(char path[PATH_MAX], const char *place, const struct job_description *job);

static bool make_somewhere(char path[PATH_MAX], run_maker *make, const struct job_description *job)
{
    const char *wanted = process_settings()->dir;
    if (make_folders(wanted) && make(path, wanted, job))
        return true;
    int error = errno;
    for (unsigned number = 0; number < FALLBACK_PLACES; number++) {
        const char *place = fallback_place(number);
        if (place && make(path, place, job)) {
            note("cannot write in %s (%s), so the run goes to %s", wanted, strerror(error), path);
            return true;
        }
    }
    note("cannot write in %s (%s) or in any fallback folder; set PROFMPI_DIR to one with room",
         wanted, strerror(error));
    path[0] = '\0';
    return false;
}

bool run_folder_create(char path[PATH_MAX], const struct job_description *job)
{
    return make_somewhere(path, create_in, job);
}

bool run_folder_join(char path[PATH_MAX], const struct job_description *job)
{
    if (job->ranks > 1 && !launcher()->job)
        note("the launcher does not name the job, so each rank writes a run of its own; copy their "
             "host-*" CONTAINER_SUFFIX " files into one of them");
    return make_somewhere(path, job->ranks > 1 && launcher()->job ? join_in : create_in, job);
}

bool run_folder_write_elsewhere(char path[PATH_MAX], const char *original,
                                bool (*write)(const char *folder, const struct buffer *chunks),
                                const struct buffer *chunks)
{
    for (unsigned number = 0; number < FALLBACK_PLACES; number++) {
        const char *place = fallback_place(number);
        if (!place || !join_path(path, place, base_name(original)) || strcmp(path, original) == 0 ||
            (!make_run(path) && errno != EEXIST))
            continue;
        if (write(path, chunks))
            return true;
        run_folder_remove_if_unused(path);
    }
    return false;
}

static bool is_measurement(const char *name)
{
    return strstr(name, CONTAINER_SUFFIX) && strcmp(name, RUN_FILE) != 0;
}

static bool is_bookkeeping(const char *name)
{
    return strcmp(name, RUN_FILE) == 0 || strcmp(name, BOARD_FILE) == 0 ||
           strcmp(name, TOKEN_FILE) == 0 ||
           strncmp(name, CLAIMS_PREFIX "-", strlen(CLAIMS_PREFIX "-")) == 0;
}

void run_folder_remove_if_unused(const char *path)
{
    DIR *listing = opendir(path);
    if (!listing)
        return;
    const struct dirent *entry;
    while ((entry = readdir(listing)) && !is_measurement(entry->d_name))
        continue;
    if (!entry) {
        for (rewinddir(listing); (entry = readdir(listing));)
            if (is_bookkeeping(entry->d_name))
                unlinkat(dirfd(listing), entry->d_name, 0);
        rmdir(path);
    }
    closedir(listing);
}
