/* The executable and shared libraries that addresses belong to. */
#ifndef CORE_MODULES_H
#define CORE_MODULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/compiler.h"

enum module_role {
    MODULE_PROGRAM,
    MODULE_MPI_WHEN_NESTED, /* its MPI calls inside another MPI call are not the program's */
    MODULE_BINDING, /* nor are its others, once Fortran has been seen to go through our wrappers */
    MODULE_MPI,     /* none of its MPI calls are */
};

struct module {
    const char *path;
    unsigned char build_id[64];
    size_t build_id_size;
    uint64_t file_size;
    uint64_t modified_ns;
    uint32_t row;
    bool permanent; /* loaded with the program, so never unloaded */
    bool is_executable;
    _Atomic enum module_role role;
    struct module *_Atomic next;

    /* These recognise it when it is met again. */
    const char *loaded_as;
    uintptr_t bias;
};

/* Unlike an address, this stays true after dlclose. Without a module the offset is absolute. */
struct location {
    const struct module *module;
    uintptr_t offset;
};

void modules_note_permanent(void);

/* Whether the address is in read-only memory that will always hold the same bytes. */
bool modules_is_constant(const void *address) SHARED(modules_is_constant);

struct location modules_locate(const void *address) SHARED(modules_locate);

/* Changes whenever a module is unloaded. */
uint64_t modules_generation(void) SHARED(modules_generation);

/* Gives a role to the module at this address. The executable is MODULE_MPI_WHEN_NESTED at most. */
void modules_set_role(const void *address, enum module_role role) SHARED(modules_set_role);

#endif
