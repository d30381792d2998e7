#ifndef BIN_PREFIX_H
#define BIN_PREFIX_H

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The folder that holds bin, include and lib, wherever the tree has been moved. */
static inline bool find_prefix(char prefix[PATH_MAX])
{
    if (!realpath("/proc/self/exe", prefix))
        return false;
    char *slash;
    for (int level = 0; level < 2 && (slash = strrchr(prefix, '/')); level++)
        *slash = '\0';
    return true;
}

#endif
