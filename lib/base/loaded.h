#ifndef BASE_LOADED_H
#define BASE_LOADED_H

/* The first definition of a name in any loaded library, even one that dlopen keeps private, other
 * than in the library that holds `except`, which may be NULL. */
void *loaded_symbol(const char *name, const void *except);

/* The path of the module that holds an address, or NULL. */
const char *loaded_path(const void *address);

#endif
