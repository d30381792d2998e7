/* Finds the module at one address. */
#ifndef BASE_LOADED_AT_H
#define BASE_LOADED_AT_H

#include "lib/base/loaded.h"

/* As dl_iterate_phdr, for a visitor that passes over every module but the one that holds `address`.
 * From glibc 2.35 it does without the loader's lock. Another thread may hold that, in a visitor of
 * its own, while it waits for a lock of the caller's: Python does so for the interpreter's. */
int loaded_visit_at(uintptr_t address, int (*visit)(struct dl_phdr_info *, size_t, void *),
                    void *context);

#endif
