/* While a patched function runs, its return address is that of a stub in lib/patch. Each true
 * address has a stub of its own for good, so whoever walks a stack can tell the one from the other
 * at any time, on any thread. */
#ifndef CORE_RETURNS_H
#define CORE_RETURNS_H

#include <stdbool.h>

#include "lib/base/compiler.h"

#define RETURN_STUB_SIZE 32

/* The true addresses follow the stubs, at the same spacing. All zeros while nothing is patched. */
struct return_stubs {
    uintptr_t start, size;
    /* For an interrupted thread. If it is in a trampoline, which no module holds, this changes its
     * registers to those of the same moment in the function. */
    void (*leave_trampoline)(uintptr_t *instruction, uintptr_t *stack_pointer);
};

extern struct return_stubs return_stubs SHARED(return_stubs);

ALWAYS_INLINE bool is_return_stub(uintptr_t address)
{
    return UNLIKELY(address - return_stubs.start < return_stubs.size);
}

ALWAYS_INLINE uintptr_t true_return_address(uintptr_t address)
{
    if (!is_return_stub(address))
        return address;
    return *(const uintptr_t *)((address & -(uintptr_t)RETURN_STUB_SIZE) + return_stubs.size);
}

#endif
