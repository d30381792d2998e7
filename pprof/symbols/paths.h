/* Paths that come from binaries and runs, and so may name anything. */
#ifndef PPROF_SYMBOLS_PATHS_H
#define PPROF_SYMBOLS_PATHS_H

#include <stdint.h>
#include <sys/stat.h>

#include "lib/base/clock.h"
#include "pprof/util/folder.h"

static inline uint64_t modified_ns(const struct stat *status)
{
    return nanoseconds_in(status->st_mtim);
}

/* `path` as seen from `folder`, which may be empty. */
const char *path_from(const char *folder, const char *path, struct pool *pool);

/* The path with its links resolved, or NULL if there is no such file. */
const char *path_resolved(const char *path, struct pool *pool);

/* Removes ".", doubled slashes and "..". */
const char *path_tidied(const char *path, struct pool *pool);

#endif
