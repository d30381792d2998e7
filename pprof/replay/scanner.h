/* Turns the events of one block of time into operations. */
#ifndef PPROF_REPLAY_SCANNER_H
#define PPROF_REPLAY_SCANNER_H

#include "pprof/replay/matcher.h"

/* A block has the calls that are entered in it, however long they last. */
struct block {
    trace_time start, end;
    bool is_first; /* and so also has the earlier calls that last into the scope */
};

void scan_block(struct matcher *matcher, const struct block *block);

#endif
