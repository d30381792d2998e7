/* The checkpoints of a host's processes share one file. Each process writes to two slots in turn,
 * so that one is whole whenever it dies. One thread at a time. */
#ifndef OUTPUT_CHECKPOINTS_H
#define OUTPUT_CHECKPOINTS_H

#include "lib/base/buffer.h"

/* Falls back to another folder, and says so. Returns an open file to be synchronised, or -1. */
int checkpoint_write(const char *folder, const struct buffer *chunks);

/* Once something later is safe. The last process of a host to do so removes the file. */
void checkpoints_discard(void);

#endif
