#include "lib/base/hash.h"

#include <string.h>

/* Inlined, so that the runtime adds no shared library to the program. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH64(bytes, size, 0);
}

uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}
