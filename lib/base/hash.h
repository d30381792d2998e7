#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH64 with seed 0. Checksums on disk depend on it. */
uint64_t hash_bytes(const void *bytes, size_t size);
uint64_t hash_text(const char *text);

/* Folds one more word into a hash. Cheap enough for table look-ups on the hot path. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

#endif
