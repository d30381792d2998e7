/* Turns a database into chunks while its threads may go on measuring. It takes no lock and never
 * calls malloc, so it works whatever state the program is in. */
#ifndef IMAGE_SNAPSHOT_H
#define IMAGE_SNAPSHOT_H

#include "lib/base/buffer.h"
#include "lib/image/view.h"

struct stamp {
    uint32_t sequence;
    int status;
    int code;
};

/* Appends one profile chunk. */
void snapshot_profile(struct buffer *chunks, struct view *view, struct stamp stamp);

/* Appends a chunk for each block of a stream that has not been written to the run. */
void snapshot_streams(struct buffer *chunks, struct view *view);

/* Appends the chunks of the blocks that are held. */
void snapshot_held_blocks(struct buffer *chunks, struct view *view);

#endif
