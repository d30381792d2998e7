/* Keeps encoded rows in the database. */
#ifndef CORE_BLOB_H
#define CORE_BLOB_H

#include "lib/base/buffer.h"
#include "lib/core/arena.h"
#include "lib/core/root.h"

/* NULL without memory. */
struct blob *blob_copy(struct arena *arena, const struct buffer *rows);

/* Takes memory only if the rows have changed. Without memory the old ones stay. */
void blob_update(const struct blob *_Atomic *place, struct arena *arena, const struct buffer *rows);

#endif
