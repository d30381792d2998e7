/* What libprof-patch.so offers. */
#ifndef FUNCTIONS_PATCHER_H
#define FUNCTIONS_PATCHER_H

#include "lib/base/buffer.h"
#include "lib/base/compiler.h"

#define PATCHER_LIBRARY "profmpi/libprof-patch.so"
#define PATCHER_SYMBOL "profmpi_patch_program"

/* Patches the executable and the chosen libraries, once, inside step_aside. `advice` gets a text if
 * nothing is timed, or not all that was asked for. */
__attribute__((visibility("default"))) void patch_program(struct buffer *advice)
    SHARED(patch_program);

#endif
