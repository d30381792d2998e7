#include "pprof/convert/foreign.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/files.h"
#include "pprof/convert/imports.h"
#include "pprof/util/folder.h"
#include "pprof/util/scratch.h"

#define SLOW_CONVERSION_S 5

static const char *const suffixes[] = {".otf2", ".prv", ".prv.gz"};

static bool keeps_conversions;
static struct map kept = {.value_size = PATH_MAX}; /* a trace's path to its folder */

bool has_extension(const char *path, const char *extension)
{
    size_t size = strlen(path), wanted = strlen(extension);
    return size >= wanted && strcasecmp(path + size - wanted, extension) == 0;
}

bool foreign_is_at(const char *path)
{
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (has_extension(path, suffixes[i]))
            return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
    return false;
}

static const char *trace_beside(const char *path, struct pool *pool)
{
    bool is_part = has_suffix(path, ".pcf") || has_suffix(path, ".row") || has_suffix(path, ".def");
    if (!is_part && access(path, F_OK) == 0)
        return NULL;
    int stem = (int)(strlen(path) - (is_part ? strlen(".pcf") : 0));
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const char *trace = pool_printf(pool, "%.*s%s", stem, path, suffixes[i]);
        if (foreign_is_at(trace))
            return trace;
    }
    return NULL;
}

const char *foreign_find(const char *path, struct pool *pool, struct messages *messages)
{
    if (!is_folder(path))
        return foreign_is_at(path) ? path : trace_beside(path, pool);
    struct listing listing;
    folder_list(path, "", "", pool, &listing);
    const char *newest = NULL;
    uint64_t latest = 0;
    size_t count = 0;
    for (size_t i = 0; i < listing.paths.count; i++) {
        const char *trace = listing.paths.items[i];
        struct stat status;
        if (*base_name(trace) == '.' || !foreign_is_at(trace) || stat(trace, &status) != 0)
            continue;
        uint64_t changed = nanoseconds_in(status.st_mtim);
        if (count++ == 0 || changed > latest) {
            newest = trace;
            latest = changed;
        }
    }
    free(listing.paths.items);
    if (count > 1)
        messages_add(messages, SEVERITY_HINT,
                     "%s holds %zu traces, of which %s is the newest; name another to read it",
                     path, count, base_name(newest));
    return newest;
}

static const char *convert(const char *path, struct pool *pool, struct messages *messages)
{
    time_t started = time(NULL);
    struct builder builder = {.path = path, .folder = scratch_folder(pool), .messages = messages};
    if (!builder.folder) {
        scratch_fail(messages, errno);
        return NULL;
    }
    if (has_extension(path, ".otf2"))
        import_otf2(&builder);
    else
        import_paraver(&builder);
    if (!builder_close(&builder)) {
        remove_tree(builder.folder);
        return NULL;
    }
    if (!keeps_conversions && time(NULL) - started > SLOW_CONVERSION_S)
        messages_add(messages, SEVERITY_HINT,
                     "each report converts %s anew; `pprof export --to native -o NAME.prof` does "
                     "it once for all",
                     path);
    return builder.folder;
}

const char *foreign_convert(const char *path, struct pool *pool, struct messages *messages)
{
    if (!keeps_conversions)
        return convert(path, pool, messages);
    char *known = map_get(&kept, path, strlen(path));
    const char *folder = *known ? pool_printf(pool, "%s", known) : convert(path, pool, messages);
    snprintf(known, PATH_MAX, "%s", folder ? folder : "");
    return folder;
}

void foreign_keep_conversions(void)
{
    keeps_conversions = true;
}

void foreign_discard(const char *folder)
{
    if (!keeps_conversions)
        remove_tree(folder);
}
