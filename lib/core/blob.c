#include "lib/core/blob.h"

#include <string.h>

struct blob *blob_copy(struct arena *arena, const struct buffer *rows)
{
    struct blob *blob = rows->failed ? NULL : arena_allocate(arena, sizeof *blob + rows->size);
    if (blob) {
        blob->size = rows->size;
        memcpy(blob->bytes, buffer_text(rows), rows->size);
    }
    return blob;
}

void blob_update(const struct blob *_Atomic *place, struct arena *arena, const struct buffer *rows)
{
    const struct blob *blob = *place;
    if (blob && blob->size == rows->size && memcmp(blob->bytes, buffer_text(rows), rows->size) == 0)
        return;
    if ((blob = blob_copy(arena, rows)))
        *place = blob;
}
