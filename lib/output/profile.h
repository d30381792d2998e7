/* Takes a snapshot of the database, while other threads may go on measuring. */
#ifndef OUTPUT_PROFILE_H
#define OUTPUT_PROFILE_H

#include "lib/base/buffer.h"
#include "lib/format/format.h"

/* What the profile says about the process, beyond the database. */
struct process_state {
    int rank;
    int ranks;
    uint32_t sequence;
    enum process_status status;
    int code;
    uint64_t span_ticks;
    uint64_t span_mpi_ticks;
};

/* Appends one profile chunk. */
void profile_encode(struct buffer *chunk, const struct process_state *state);

#endif
