#include "lib/heap/code_range.h"

#include "lib/base/loaded_unlocked.h"

static int measure_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct code_range *range = context;
    if (!loaded_holds(module, range->start))
        return 0;
    struct loaded_extent extent = loaded_extent(module);
    *range = (struct code_range){extent.start, extent.size};
    return 1;
}

struct code_range code_range_of(const void *address)
{
    struct code_range range = {(uintptr_t)address, 0};
    dl_iterate_phdr(measure_module, &range);
    return range;
}
