/* A function may first be called on a coroutine's or a signal handler's small stack. What we then
 * have to do needs several pages, so it runs on a stack of ours. */
#ifndef CORE_OWN_STACK_H
#define CORE_OWN_STACK_H

#include "lib/base/compiler.h"

/* Holds off signals and cancellation meanwhile, and keeps errno. It does not step aside. */
void run_on_own_stack(void (*work)(void *argument), void *argument) SHARED(run_on_own_stack);

#endif
