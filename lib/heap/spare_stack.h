/* The program may allocate on a coroutine's or a signal handler's small stack. Our work that needs
 * several pages therefore has a stack of its own. */
#ifndef HEAP_SPARE_STACK_H
#define HEAP_SPARE_STACK_H

#include "lib/base/compiler.h"

struct spare_stack {
    CACHE_ALIGNED char bytes[128 << 10];
};

/* The calling thread's, or NULL. */
extern HIDDEN _Thread_local struct spare_stack *spare_stack;

/* Also steps aside. */
void run_on_spare_stack(void (*work)(void *argument), void *argument);

#endif
