/* The stubs that patched functions return to: one for each place that calls one. */
#ifndef PATCH_STUBS_H
#define PATCH_STUBS_H

#define STUB_SIZE 32
#define STUB_POOL_SIZE (8 << 20)
#define STUB_BUCKET_BITS 16
/* The first 8 bytes of every stub. */
#define STUB_SIGNATURE 0xff, 0x54, 0x24, 0xf0, 0x48, 0x89, 0x44, 0x24

#ifndef __ASSEMBLER__
#include "lib/core/returns.h"

struct stub_record {
    uintptr_t return_address;
    const struct stub_record *next_in_bucket;
    uintptr_t unused[2];
};

/* The stubs' code, and after it their records. */
extern HIDDEN uint8_t stub_pool[];
extern HIDDEN const struct stub_record *_Atomic stub_buckets[1 << STUB_BUCKET_BITS];

ALWAYS_INLINE size_t stub_bucket(uintptr_t return_address)
{
    return (uint32_t)return_address * 0x9e3779b1U >> (32 - STUB_BUCKET_BITS);
}

/* The start of the stub, or 0 if there is none yet. */
ALWAYS_INLINE uintptr_t stub_find(uintptr_t return_address)
{
    const struct stub_record *record =
        atomic_load_explicit(&stub_buckets[stub_bucket(return_address)], memory_order_acquire);
    while (record && record->return_address != return_address)
        record = record->next_in_bucket;
    return record ? (uintptr_t)record - STUB_POOL_SIZE : 0;
}

/* Fails with errno set. */
bool stubs_begin(void);

/* 0 if there is no room. */
uintptr_t stub_for(uintptr_t return_address);
#endif

#endif
