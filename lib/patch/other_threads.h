#ifndef PATCH_OTHER_THREADS_H
#define PATCH_OTHER_THREADS_H

#include <stdbool.h>

/* A library's constructor may have started threads. This waits a moment for all of them to sleep in
 * a system call, which is never among a function's moved instructions. */
bool other_threads_come_to_rest(void);

#endif
