/* What a signal handler may ask about the loaded modules, even if it has interrupted the loader. */
#ifndef BASE_LOADED_UNLOCKED_H
#define BASE_LOADED_UNLOCKED_H

#include <limits.h>

#include "lib/base/loaded.h"

/* Finds the module that holds an address, which no other thread may be unloading. */
bool loaded_find(uintptr_t address, struct dl_phdr_info *module);

/* What that does before glibc 2.35: it follows the list that the loader keeps for debuggers. */
bool loaded_find_in_list(uintptr_t address, struct dl_phdr_info *module);

/* For any address. False only if it is known to be outside all modules. */
bool loaded_may_hold(uintptr_t address);

struct loaded_extent {
    uintptr_t start, size;
};

struct loaded_extent loaded_extent(const struct dl_phdr_info *module);

/* Its size is 0 if the module has none. */
const unsigned char *loaded_build_id(const struct dl_phdr_info *module, size_t *size);

/* The kernel's name for its file, which is absolute and says whether the file has been deleted.
 * False if the kernel does not tell quickly. */
bool loaded_mapped_file(const struct dl_phdr_info *module, char path[PATH_MAX]);

#endif
