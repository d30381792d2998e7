/* Carries what a block's matcher could not join to the one that has seen all earlier blocks. */
#ifndef PPROF_REPLAY_HANDOVER_H
#define PPROF_REPLAY_HANDOVER_H

#include "pprof/replay/matcher.h"

void handover_put(const struct matcher *matcher, struct buffer *out);

/* Adds the block's sums to the matcher's, and returns the block's records. */
struct cursor handover_take(struct matcher *matcher, struct cursor in);

#endif
