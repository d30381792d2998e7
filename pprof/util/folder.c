#include "pprof/util/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/files.h"

static int by_text(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

bool folder_list(const char *folder, const char *prefix, const char *suffix, struct pool *pool,
                 struct listing *listing)
{
    *listing = (struct listing){0};
    DIR *entries = opendir(folder);
    if (!entries)
        return false;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (strncmp(name, prefix, strlen(prefix)) == 0 && has_suffix(name, suffix) &&
            strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            LIST_APPEND(listing->paths, folder_join(folder, name, pool));
    }
    closedir(entries);
    if (listing->paths.count)
        qsort(listing->paths.items, listing->paths.count, sizeof(const char *), by_text);
    return true;
}

const char *folder_join(const char *folder, const char *name, struct pool *pool)
{
    if (strcmp(folder, ".") == 0)
        return pool_printf(pool, "%s", name);
    return pool_printf(pool, "%s%s%s", folder, has_suffix(folder, "/") ? "" : "/", name);
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

const char *folder_part_of(const char *path, struct pool *pool)
{
    size_t length = (size_t)(base_name(path) - path);
    return length ? pool_copy(pool, path, length) : ".";
}

int open_regular_file(const char *path, struct stat *status)
{
    /* Merely opening a FIFO or a device can block or have effects, so look first. */
    if (stat(path, status) != 0)
        return -1;
    if (!S_ISREG(status->st_mode)) {
        errno = EINVAL;
        return -1;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0)
        fstat(descriptor, status);
    return descriptor;
}

ssize_t read_at(int file, void *bytes, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(file, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        done += got > 0 ? (size_t)got : 0;
    }
    return (ssize_t)done;
}
