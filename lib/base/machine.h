/* Telling a process from all others, at any time and on any host. */
#ifndef BASE_MACHINE_H
#define BASE_MACHINE_H

#include <stdint.h>

/* The same wherever a pid means the same process: one boot, one pid namespace. 0 if unknown. */
uint64_t machine_identity(void);

/* When the process with this pid started, which a later one with the same pid will not share. 0 if
 * there is none, or it has ended. */
uint64_t process_birth(uint64_t pid);

/* How many threads this process has left, if its main thread has ended; otherwise -1. */
int threads_beyond_ended_main(void);

#endif
