/* A function that ends by jumping to an MPI routine leaves the return address of its own caller.
 * This finds the frames that such jumps hide. */
#ifndef PPROF_SYMBOLS_TAIL_CALLS_H
#define PPROF_SYMBOLS_TAIL_CALLS_H

#include "pprof/symbols/frames.h"

/* Adds nothing unless the address is known to have called something other than `callee`. */
void add_tail_call_frames(struct finding *finding, const struct binary *binary,
                          uint64_t return_address, const char *callee);

#endif
