/* A program with libprof.a in it may also run under profrun. Its calls are then handed to the
 * preloaded copy, which has the MPI calls, so that there is one profile. */
#ifndef CORE_HANDOVER_H
#define CORE_HANDOVER_H

#include <stdbool.h>

#include "lib/base/compiler.h"

extern HIDDEN bool handover_is_active;

void handover_look_for_shared_copy(void);
void *handover_target(void *_Atomic *known, const char *name);

/* The shared copy's version of a function of the API. */
#define HANDED_OVER(function)                                                                      \
    __extension__({                                                                                \
        static void *_Atomic known;                                                                \
        (__typeof__(function) *)handover_target(&known, #function);                                \
    })

#endif
