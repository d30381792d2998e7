/* The thread that tells the image that the process lives, writes the checkpoints, serves the
 * samplers, and answers `pprof control`. It never calls MPI, so it goes on when the program hangs.
 */
#ifndef OUTPUT_KEEPER_H
#define OUTPUT_KEEPER_H

#include <stdbool.h>

void keeper_set_running(bool running);
bool keeper_is_running(void);

/* For chores that cannot wait for its next beat. Safe in a signal handler. */
void keeper_wake(void);

/* When the library is loaded. */
void keeper_watch_main_thread(void);

/* The calling thread has had a fault that the program may yet survive. */
void keeper_note_fault(void);

/* For _exit, which may be called where nothing else can be. Waits like the next. */
void keeper_finish_run(int status);

/* Has a checkpoint written, and waits a few seconds at most. For signal handlers. */
void keeper_force_checkpoint(void);

#endif
