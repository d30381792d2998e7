#include "pprof/symbols/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "pprof/symbols/memory.h"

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

char *path_from(const char *folder, const char *path)
{
    return path[0] == '/' || !folder[0] ? copy_text(path) : format_text("%s/%s", folder, path);
}

static char *tidy_spelling(const char *path)
{
    char *tidy = allocate(strlen(path) + 1, 1);
    size_t root = path[0] == '/', size = root, folders = 0;
    tidy[0] = '/';
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        bool is_parent = length == 2 && strncmp(path, "..", 2) == 0;
        if (length == 0 || (length == 1 && path[0] == '.'))
            continue;
        if (is_parent && folders > 0) {
            const char *slash = memrchr(tidy + root, '/', size - root);
            size = slash ? (size_t)(slash - tidy) : root;
            folders--;
            continue;
        }
        if (size > root)
            tidy[size++] = '/';
        memcpy(tidy + size, path, length);
        size += length;
        folders += !is_parent;
    }
    tidy[size] = '\0';
    return tidy;
}

char *path_tidied(const char *path)
{
    char *tidy = tidy_spelling(path);
    if (path[0] != '/' || !strstr(path, "/../"))
        return tidy;
    /* After a symbolic link, ".." does not lead where the spelling suggests. */
    char *real = realpath(path, NULL);
    char *tidy_real = realpath(tidy, NULL);
    bool is_elsewhere = real && (!tidy_real || strcmp(real, tidy_real) != 0);
    free(tidy_real);
    free(is_elsewhere ? tidy : real);
    return is_elsewhere ? real : tidy;
}
