#include "lib/base/loaded_at.h"

#include <dlfcn.h>

#include "lib/base/loaded_unlocked.h"

int loaded_visit_at(uintptr_t address, int (*visit)(struct dl_phdr_info *, size_t, void *),
                    void *context)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    struct dl_phdr_info module;
    if (loaded_find(address, &module))
        return visit(&module, sizeof module, context);
    if (!loaded_may_hold(address))
        return 0;
#endif
    (void)address;
    return dl_iterate_phdr(visit, context);
}
