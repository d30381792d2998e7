/* Lends recorders to threads. A thread keeps its own until it ends, or borrows one for a call. */
#ifndef HEAP_POOL_H
#define HEAP_POOL_H

#include "lib/heap/following.h"

/* Until our constructor sets this, all threads take turns with the first recorder. */
extern HIDDEN _Atomic bool is_constructed;

/* NULL once that is set. */
struct recorder *take_first_if_early(void);

/* Before this, they only borrow. */
void let_threads_keep_recorders(void);

struct recorder *take_recorder(bool allocates);

/* NULL if there is none to be had. */
ALWAYS_INLINE struct recorder *this_recorder(bool allocates)
{
    return LIKELY(heap_thread.recorder) ? heap_thread.recorder : take_recorder(allocates);
}

#endif
