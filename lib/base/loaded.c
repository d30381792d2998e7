#include "lib/base/loaded.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "lib/base/buffer.h"

static int list_library(struct dl_phdr_info *loaded, size_t size, void *paths)
{
    (void)size;
    if (strchr(loaded->dlpi_name, '/'))
        buffer_append(paths, loaded->dlpi_name, strlen(loaded->dlpi_name) + 1);
    return 0;
}

const char *loaded_path(const void *address)
{
    Dl_info module;
    return address && dladdr(address, &module) ? module.dli_fname : NULL;
}

void *loaded_symbol(const char *name, const void *except)
{
    /* dlopen may not be called from inside dl_iterate_phdr. */
    struct buffer paths = {0};
    dl_iterate_phdr(list_library, &paths);
    void *found = NULL;
    for (size_t at = 0; !found && at < paths.size; at += strlen(paths.bytes + at) + 1) {
        void *library = dlopen(paths.bytes + at, RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        found = dlsym(library, name);
        const char *home = loaded_path(found);
        if (!home || home == loaded_path(except) || strcmp(home, paths.bytes + at) != 0)
            found = NULL;
        dlclose(library);
    }
    buffer_free(&paths);
    dlerror();
    return found;
}
