#include "lib/core/handover.h"

#include <string.h>

#include "lib/base/compiler.h"
#include "lib/base/files.h"
#include "lib/base/loaded.h"

#define SHARED_NAME "libprof.so"

struct handover handover;

/* Linked in only with the MPI wrappers, which make this copy complete. */
extern HIDDEN __attribute__((weak)) const char has_mpi_wrappers[] __asm__("profmpi_known_types");

void handover_look_for_shared_copy(void)
{
    void *start = has_mpi_wrappers ? NULL : loaded_symbol("prof_start", &handover);
    const char *path = loaded_path(start);
    if (path && strncmp(base_name(path), SHARED_NAME, strlen(SHARED_NAME)) == 0)
        handover = (struct handover){(timer_function *)start,
                                     (timer_function *)loaded_symbol("prof_stop", &handover)};
}
