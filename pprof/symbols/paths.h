/* Paths that come from binaries and runs, and so may name anything. */
#ifndef PPROF_SYMBOLS_PATHS_H
#define PPROF_SYMBOLS_PATHS_H

#include <stdint.h>
#include <sys/stat.h>

/* Opens for reading. Fails with errno set: to EINVAL for a FIFO, device or folder. */
int open_regular_file(const char *path, struct stat *status);

static inline uint64_t modified_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

/* `path` as seen from `folder`. The caller frees it. */
char *path_from(const char *folder, const char *path);

/* Removes ".", doubled slashes and, where they name the same file, "..". The caller frees it. */
char *path_tidied(const char *path);

#endif
