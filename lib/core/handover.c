#include "lib/core/handover.h"

#include <string.h>

#include "lib/base/compiler.h"
#include "lib/base/files.h"
#include "lib/base/loaded.h"

#define SHARED_NAME "libprof.so"

bool handover_is_active;

/* Linked in only with the MPI wrappers, which make this copy complete. */
extern HIDDEN __attribute__((weak)) const char has_mpi_wrappers[] __asm__("profmpi_known_types");

void handover_look_for_shared_copy(void)
{
    void *start = has_mpi_wrappers ? NULL : loaded_symbol("prof_start", &handover_is_active);
    const char *path = loaded_path(start);
    handover_is_active = path && strncmp(base_name(path), SHARED_NAME, strlen(SHARED_NAME)) == 0;
}

void *handover_target(void *_Atomic *known, const char *name)
{
    if (!*known)
        *known = loaded_symbol(name, &handover_is_active);
    return *known;
}
