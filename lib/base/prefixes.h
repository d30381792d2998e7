#ifndef BASE_PREFIXES_H
#define BASE_PREFIXES_H

#include <stdbool.h>
#include <string.h>

#include "lib/base/compiler.h"

static inline bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*text == *prefixes[i] && strncmp(text, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

#define STARTS_WITH_ANY(text, prefixes) starts_with_any(text, prefixes, LENGTH_OF(prefixes))

#endif
