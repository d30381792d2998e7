#include "lib/core/stream.h"
#include "lib/format/chunk.h"
#include "lib/image/snapshot.h"

void snapshot_held_blocks(struct buffer *chunks, struct view *view)
{
    const struct held_block *block;
    for (const struct held_block *address = view->root->held_blocks; (block = VIEW(view, address));
         address = block->next) {
        if (block->size > UINT32_MAX || !view_at(view, address, sizeof *block + block->size))
            return;
        chunk_append(chunks,
                     (struct chunk_header){.kind = (uint16_t)block->kind,
                                           .encoding = (uint16_t)block->encoding,
                                           .rank = (uint32_t)view->root->process.rank,
                                           .thread = block->number,
                                           .sequence = block->sequence,
                                           .first_tick = block->first_tick,
                                           .last_tick = block->last_tick},
                     &(struct buffer){.bytes = (char *)block->bytes, .size = block->size});
    }
}

/* A flush empties the block before it changes the sequence, and writes in it only after that. */
static void add_open_block(struct buffer *chunks, const struct view *view,
                           const struct stream *stream, uint32_t capacity, struct buffer *copy)
{
    /* A checkpoint from just before the end must not pass for the later of the two. */
    uint64_t now = view_wall_now(view) + view->has_ended;
    struct chunk_header header = {.kind = (uint16_t)stream->kind,
                                  .rank = (uint32_t)view->root->process.rank,
                                  .thread = stream->number,
                                  .sequence = stream->sequence,
                                  .last_tick = now};
    uint32_t revision = stream->revision, firm = stream->used, tentative = stream->tentative;
    uint32_t used = tentative > firm ? tentative : firm;
    header.first_tick = stream->first_tick;
    if (header.last_tick < header.first_tick)
        header.last_tick = header.first_tick;
    buffer_clear(copy);
    buffer_append(copy, stream->bytes, used <= capacity ? used : 0);
    if (stream->revision != revision && firm < copy->size)
        copy->size = firm;
    if (copy->size > 0 && atomic_load(&stream->sequence) == header.sequence)
        chunk_append(chunks, header, copy);
}

void snapshot_streams(struct buffer *chunks, struct view *view)
{
    struct buffer copy = PAGED_BUFFER;
    const struct stream *stream;
    for (const struct stream *address = view->root->streams; (stream = VIEW(view, address));
         address = stream->next) {
        uint32_t capacity = stream->capacity;
        if (view_at(view, address, sizeof *stream + capacity))
            add_open_block(chunks, view, stream, capacity, &copy);
    }
    buffer_free(&copy);
    snapshot_held_blocks(chunks, view);
}
