#include "pprof/symbols/paths.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

const char *path_from(const char *folder, const char *path, struct pool *pool)
{
    bool stands_alone = path[0] == '/' || !folder[0];
    return pool_printf(pool, "%s%s%s", stands_alone ? "" : folder, stands_alone ? "" : "/", path);
}

const char *path_resolved(const char *path, struct pool *pool)
{
    char real[PATH_MAX];
    return realpath(path, real) ? pool_copy(pool, real, strlen(real)) : NULL;
}

static const char *tidy_spelling(const char *path, struct pool *pool)
{
    char *tidy = pool_allocate(pool, strlen(path) + 1, 1);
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

const char *path_tidied(const char *path, struct pool *pool)
{
    const char *tidy = tidy_spelling(path, pool);
    if (path[0] != '/' || !strstr(path, "/../"))
        return tidy;
    /* After a symbolic link, ".." does not lead where the spelling suggests. */
    const char *real = path_resolved(path, pool), *tidy_real = path_resolved(tidy, pool);
    return real && (!tidy_real || strcmp(real, tidy_real) != 0) ? real : tidy;
}
