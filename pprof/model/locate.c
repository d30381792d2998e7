#include "pprof/model/locate.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/files.h"
#include "pprof/convert/foreign.h"
#include "pprof/import/tau.h"
#include "pprof/model/chunk_index.h"
#include "pprof/model/leftovers.h"
#include "pprof/util/folder.h"

static bool holds(const char *folder, const char *name, struct pool *pool)
{
    return access(folder_join(folder, name, pool), F_OK) == 0;
}

static bool holds_a_run(const char *folder, struct pool *pool)
{
    return holds(folder, RUN_FILE, pool) || holds(folder, PROFILE_FILE, pool);
}

static uint64_t start_of_run(const char *folder, struct pool *pool)
{
    struct messages ignored = {0};
    struct chunk_index index = {.messages = &ignored};
    chunk_index_add_file(&index, folder_join(folder, RUN_FILE, pool));
    uint64_t started_ns = chunk_index_number(&index, "started_ns");
    chunk_index_free(&index);
    messages_clear(&ignored);

    /* A damaged run must not be passed over in silence for an older one. */
    struct stat status;
    if (started_ns == 0 && stat(folder, &status) == 0)
        return nanoseconds_in(status.st_mtim);
    return started_ns;
}

struct dated_run {
    const char *path;
    uint64_t started_ns;
};

static int oldest_first(const void *first, const void *second)
{
    const struct dated_run *a = first, *b = second;
    return a->started_ns != b->started_ns ? (a->started_ns > b->started_ns ? 1 : -1)
                                          : strcmp(a->path, b->path);
}

static size_t list_runs(const char *folder, const char *prefix, struct words *runs,
                        struct pool *pool)
{
    struct listing listing;
    folder_list(folder, prefix, "", pool, &listing);
    struct dated_run *found = allocate(listing.paths.count, sizeof *found);
    size_t count = 0;
    for (size_t i = 0; i < listing.paths.count; i++) {
        const char *path = listing.paths.items[i];
        if (has_suffix(path, RUN_FOLDER_SUFFIX) ? is_folder(path) : holds(path, RUN_FILE, pool))
            found[count++] = (struct dated_run){path, start_of_run(path, pool)};
    }
    qsort(found, count, sizeof *found, oldest_first);
    for (size_t i = 0; i < count; i++)
        LIST_APPEND(runs->list, found[i].path);
    free(found);
    free(listing.paths.items);
    return count;
}

static const char *newest_run(const char *folder, const char *prefix, struct pool *pool)
{
    struct words runs = {0};
    size_t count = list_runs(folder, prefix, &runs, pool);
    const char *newest = count ? runs.list.items[count - 1] : NULL;
    free(runs.list.items);
    return newest;
}

bool locate_all_runs(const char *path, struct words *runs, struct pool *pool)
{
    return is_folder(path) && !holds_a_run(path, pool) && list_runs(path, "", runs, pool) > 0;
}

static const char *locate_in_folder(const char *folder, struct pool *pool,
                                    struct messages *messages)
{
    if (holds_a_run(folder, pool))
        return folder;
    leftovers_make_runs(folder);
    const char *newest = newest_run(folder, "", pool);
    bool has_tau = tau_is_at(folder);
    if (newest && has_tau)
        messages_add(messages, SEVERITY_HINT,
                     "%s also holds TAU's profiles; name one of their files to read them", folder);
    if (newest)
        return newest;

    struct listing containers;
    if (!folder_list(folder, "", CONTAINER_SUFFIX, pool, &containers)) {
        messages_add(messages, SEVERITY_ERROR, "cannot read %s: %s", folder, strerror(errno));
        return NULL;
    }
    free(containers.paths.items);
    if (containers.paths.count || has_tau)
        return folder;
    const char *trace = foreign_find(folder, pool, messages);
    if (trace)
        return trace;
    messages_add(messages, SEVERITY_ERROR,
                 "no run in %s; make one with `mpiexec -n 4 profrun ./app`, or name its folder",
                 strcmp(folder, ".") == 0 ? "this folder" : folder);
    return NULL;
}

const char *locate_run(const char *path, struct pool *pool, struct messages *messages)
{
    if (is_folder(path))
        return locate_in_folder(path, pool, messages);
    const char *trace = foreign_find(path, pool, messages);
    if (trace)
        return trace;
    if (access(path, F_OK) != 0)
        messages_add(messages, SEVERITY_ERROR, "cannot read %s: %s", path, strerror(errno));
    else if (has_suffix(path, CONTAINER_SUFFIX))
        return folder_part_of(path, pool);
    else if (tau_is_at(path))
        return path;
    else
        messages_add(messages, SEVERITY_ERROR,
                     "%s is not a profmpi run; name a folder that ends in " RUN_FOLDER_SUFFIX
                     ", one with TAU's profiles, or an .otf2, .prv or .prv.gz file",
                     path);
    return NULL;
}

const char *locate_run_by_prefix(const char *prefix, struct pool *pool, struct messages *messages)
{
    if (is_folder(prefix))
        return locate_run(prefix, pool, messages);
    if (tau_is_at(prefix))
        return prefix;
    const char *folder = folder_part_of(prefix, pool);
    const char *newest = newest_run(folder, base_name(prefix), pool);
    if (newest)
        return newest;
    /* TAU's users write -f FOLDER/profile. */
    if (strcmp(base_name(prefix), "profile") == 0)
        return locate_run(folder, pool, messages);
    if (access(prefix, F_OK) == 0)
        return locate_run(prefix, pool, messages);
    messages_add(messages, SEVERITY_ERROR,
                 "no run has a path that starts with %s; give -f the folder of the runs", prefix);
    return NULL;
}
