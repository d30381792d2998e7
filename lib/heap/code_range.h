/* The addresses of one module. */
#ifndef HEAP_CODE_RANGE_H
#define HEAP_CODE_RANGE_H

#include <stdbool.h>

#include "lib/base/compiler.h"

struct code_range {
    uintptr_t start, size;
};

/* Of the module that holds the address. */
struct code_range code_range_of(const void *address);

ALWAYS_INLINE bool code_range_has(struct code_range range, uintptr_t address)
{
    return address - range.start < range.size;
}

#endif
