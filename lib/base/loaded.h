/* Questions about the modules that are loaded in this process. */
#ifndef BASE_LOADED_H
#define BASE_LOADED_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* For callbacks of dl_iterate_phdr. `offset` is an ELF virtual address. */
const void *loaded_address(const struct dl_phdr_info *module, uintptr_t offset);
bool loaded_holds(const struct dl_phdr_info *module, uintptr_t address);

/* The first definition of a name in any loaded library, even one that dlopen keeps private, other
 * than in the library that holds `except`, which may be NULL. */
void *loaded_symbol(const char *name, const void *except);

/* The path of the module that holds an address, or NULL. */
const char *loaded_path(const void *address);

#endif
