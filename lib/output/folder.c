#include "lib/output/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"
#include "lib/base/launcher.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/timebase.h"
#include "lib/format/chunk.h"
#include "lib/output/description.h"
#include "lib/output/lineage.h"

#define FALLBACK_PLACES 4
#define MOST_ATTEMPTS 10000
#define LOCK_WAIT_MS 5000
#define LOCK_POLL_MS 5

static const char *fallback_place(unsigned number)
{
    const char *places[FALLBACK_PLACES] = {process_start_directory(), getenv("HOME"),
                                           getenv("TMPDIR"), "/tmp"};
    return places[number] && places[number][0] == '/' ? places[number] : NULL;
}

/* Makes the folder and its run file, or leaves nothing. */
static bool make_run(const char *path, const struct job_description *job)
{
    if (mkdir(path, 0777) != 0)
        return false;
    char file[PATH_MAX];
    struct buffer payload = {0}, chunk = {0};
    describe_run(&payload, job);
    chunk_append(&chunk,
                 (struct chunk_header){.kind = CHUNK_RUN, .rank = CHUNK_ALL, .thread = CHUNK_ALL},
                 &payload);
    errno = ENOMEM;
    bool made = !chunk.failed && join_path(file, path, RUN_FILE);
    bool written = made && write_file_at(file, O_EXCL, 0, chunk.bytes, chunk.size);
    int error = errno;
    if (made && !written)
        unlink(file);
    if (!written)
        rmdir(path);
    buffer_free(&payload);
    buffer_free(&chunk);
    errno = error;
    return written;
}

static void name_ending(char ending[32], uint32_t id)
{
    snprintf(ending, 32, ".%08x" RUN_FOLDER_SUFFIX, id);
}

static bool make_named_run(char path[PATH_MAX], const char *place, uint32_t id,
                           const struct job_description *job)
{
    char name[NAME_MAX + 1], ending[32];
    struct tm moment = {0};
    localtime_r(&(time_t){(time_t)(timebase_started_ns() / 1000000000)}, &moment);
    name_ending(ending, id);
    snprintf(name, sizeof name, "%.128s.%04d%02d%02d-%02d%02d%02d%s", program_name(),
             moment.tm_year + 1900, moment.tm_mon + 1, moment.tm_mday, moment.tm_hour,
             moment.tm_min, moment.tm_sec, ending);
    return join_path(path, place, name) && make_run(path, job);
}

static bool create_in(char path[PATH_MAX], const char *place, const struct job_description *job)
{
    uint64_t seed = hash_mix(timebase_started_ns(), (uint64_t)getpid());
    for (uint64_t attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (make_named_run(path, place, (uint32_t)hash_mix(seed, attempt), job))
            return true;
        if (errno != EEXIST)
            break;
    }
    return false;
}

static bool find_run(char path[PATH_MAX], const char *place, uint32_t id)
{
    char ending[32];
    name_ending(ending, id);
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
static bool find_or_make_run(char path[PATH_MAX], const char *place, uint32_t id,
                             const struct job_description *job)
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
    bool ready = find_run(path, place, id) || make_named_run(path, place, id, job);
    int error = errno;
    rmdir(lock);
    errno = error;
    return ready;
}

/* A script may start several programs in turn on each rank. Each takes the next free run. */
static bool join_in(char path[PATH_MAX], const char *place, const struct job_description *job)
{
    for (uint64_t attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        char claim[PATH_MAX];
        uint32_t id = (uint32_t)hash_mix(hash_mix(launcher()->job, (uint64_t)job->ranks), attempt);
        if (!find_or_make_run(path, place, id, job) ||
            !run_folder_rank_file(claim, path, job->rank))
            return false;
        if (write_file_at(claim, O_EXCL, 0, "", 0))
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
    lineage_report_run();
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
             "rank-*" CONTAINER_SUFFIX " files into one of them");
    return make_somewhere(path, job->ranks > 1 && launcher()->job ? join_in : create_in, job);
}

bool run_folder_fall_back(char path[PATH_MAX], const char *original, unsigned number,
                          const struct job_description *job)
{
    if (number >= FALLBACK_PLACES)
        return false;
    const char *place = fallback_place(number);
    if (!place || !join_path(path, place, base_name(original)) || strcmp(path, original) == 0 ||
        (!make_run(path, job) && errno != EEXIST))
        path[0] = '\0';
    return true;
}

bool run_folder_rank_file(char path[PATH_MAX], const char *folder, int rank)
{
    char name[32];
    snprintf(name, sizeof name, "rank-%d" CONTAINER_SUFFIX, rank);
    return join_path(path, folder, name);
}
