#ifndef BASE_CALL_BELOW_H
#define BASE_CALL_BELOW_H

#include "lib/base/compiler.h"

/* Calls `work` on the stack that ends at `top`. Other architectures than x86-64 stay where they
 * are. */
HIDDEN void call_below(void *argument, void (*work)(void *), char *top);

#endif
