/* Other libraries allocate in constructors that run before ours, when there can be no stream yet.
 * Their events wait here. Only the thread that has the first recorder may call these. */
#ifndef HEAP_EARLY_H
#define HEAP_EARLY_H

#include "lib/heap/following.h"

/* Enough for most settings, which cannot be read yet. */
#define EARLY_DEPTH 32

/* `site` may be NULL. */
void early_keep(struct event event, const struct site *site);

/* The first block that the code in this range took for no caller but the loader, or NULL. */
const void *early_block_of(struct code_range library);

/* Writes them if the recorder has a stream, and forgets them. */
void early_finish(struct recorder *recorder);

#endif
