/* Folders and the files in them. */
#ifndef PPROF_UTIL_FOLDER_H
#define PPROF_UTIL_FOLDER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "pprof/util/memory.h"

struct listing {
    LIST(const char *) paths; /* sorted; free() the items */
};

/* The entries whose names start and end as given. Fails with errno set. */
bool folder_list(const char *folder, const char *prefix, const char *suffix, struct pool *pool,
                 struct listing *listing);
const char *folder_join(const char *folder, const char *name, struct pool *pool);
bool is_folder(const char *path);
bool has_suffix(const char *text, const char *suffix);

/* What precedes the file's name, or ".". */
const char *folder_part_of(const char *path, struct pool *pool);

/* Opens for reading. Fails with errno set: to EINVAL for a FIFO, device or folder. */
int open_regular_file(const char *path, struct stat *status);

/* As pread(), but gives fewer bytes only at the end of the file. */
ssize_t read_at(int file, void *bytes, size_t size, uint64_t offset);

#endif
