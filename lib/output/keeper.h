/* The thread that tells the image that the process lives, writes the checkpoints, and answers
 * `pprof control`. It never calls MPI, so it goes on when the program hangs. */
#ifndef OUTPUT_KEEPER_H
#define OUTPUT_KEEPER_H

#include <stdbool.h>

void keeper_set_running(bool running);

/* Has a checkpoint written, and waits a few seconds at most. For signal handlers. */
void keeper_force_checkpoint(void);

#endif
