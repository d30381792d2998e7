#include "lib/output/streams.h"

#include <pthread.h>

#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/core/storage.h"
#include "lib/core/threads.h"
#include "lib/core/timebase.h"
#include "lib/format/chunk.h"
#include "lib/format/run_folder.h"
#include "lib/image/snapshot.h"
#include "lib/output/blocks.h"
#include "lib/output/compress.h"
#include "lib/output/run.h"

#define COMPRESSION_LEVEL 3
/* Past the first, the process stops waiting for MPI_Init if it can. Past the second, blocks are
 * dropped. */
#define HELD_WHILE_PATIENT ((size_t)8 << 20)
#define MOST_HELD ((size_t)256 << 20)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct held_block *last_held;
static _Atomic size_t held_size;

struct stream *stream_open(enum chunk_kind kind, uint32_t number, size_t capacity)
{
    struct aside aside = step_aside();
    struct stream *stream = NULL;
    if ((threads_first() || process_start()) &&
        !(stream = (struct stream *)storage_take(sizeof *stream + capacity)))
        note_out_of_memory();
    if (stream) {
        stream->capacity = (uint32_t)capacity;
        stream->number = number;
        stream->kind = kind;
        stream->first_tick = timebase_wall_now();
        struct stream *next = database()->streams;
        do
            stream->next = next;
        while (!atomic_compare_exchange_weak(&database()->streams, &next, stream));
        if (kind != CHUNK_TRACE)
            compression_load();
    }
    step_back(aside);
    return stream;
}

static bool append(const char *folder, const struct buffer *chunks)
{
    return run_append(folder, chunks, 0);
}

static void write_chunks(const char *folder, const struct buffer *chunks)
{
    char other[PATH_MAX];
    if ((chunks->size == 0 && !chunks->failed) || append(folder, chunks))
        return;
    int error = errno;
    if (!chunks->failed && run_folder_write_elsewhere(other, folder, append, chunks))
        note("cannot write in %s (%s), so parts of the streams go to %s; copy its host-* files "
             "into the run under other names",
             folder, strerror(error), other);
    else
        note("cannot write in %s (%s) or in any fallback folder, so parts of the streams are lost",
             folder, strerror(error));
}

static void hold(struct chunk_header header, const struct buffer *payload)
{
    struct held_block *block =
        payload->failed || held_size > MOST_HELD
            ? NULL
            : (struct held_block *)storage_take(sizeof *block + payload->size);
    if (!block) {
        note("parts of the streams from before the run had a folder are lost for lack of memory");
        return;
    }
    *block = (struct held_block){.kind = header.kind,
                                 .number = header.thread,
                                 .sequence = header.sequence,
                                 .encoding = header.encoding,
                                 .first_tick = header.first_tick,
                                 .last_tick = header.last_tick,
                                 .size = payload->size};
    memcpy(block->bytes, payload->bytes, payload->size);
    *(last_held ? &last_held->next : &database()->held_blocks) = block;
    last_held = block;
    held_size += payload->size;
}

static bool send_block(struct chunk_header header, const void *bytes, size_t size, bool is_full)
{
    struct buffer compressed = PAGED_BUFFER;
    const struct buffer *payload = &(struct buffer){.bytes = (char *)bytes, .size = size};
    /* Compressing a trace would add half to its cost, for little gain. */
    if (header.kind != CHUNK_TRACE) {
        header.encoding = (uint16_t)compress_into(&compressed, bytes, size, COMPRESSION_LEVEL);
        payload = &compressed;
    }
    pthread_mutex_lock(&lock);
    const char *folder = run_settled_folder();
    if (!folder)
        hold(header, payload);
    pthread_mutex_unlock(&lock);
    header.rank = (uint32_t)database()->process.rank;
    bool is_sent = !folder || (!payload->failed && block_write(folder, header, payload, is_full));
    /* A trace would fill the fallback folders too, and leave no room for the profile. */
    if (!is_sent && header.kind == CHUNK_TRACE) {
        note("cannot write the trace in %s (%s), so it stops here; the profile is complete", folder,
             strerror(errno));
    } else if (!is_sent) {
        struct buffer chunk = PAGED_BUFFER;
        chunk_append(&chunk, header, payload);
        write_chunks(folder, &chunk);
        buffer_free(&chunk);
    }
    buffer_free(&compressed);
    return is_sent;
}

bool stream_flush(struct stream *stream)
{
    struct retreat retreat = retreat_begin();
    uint64_t now = timebase_wall_now();
    bool is_sent = stream->used == 0 || process_is_forked_child() ||
                   send_block((struct chunk_header){.kind = (uint16_t)stream->kind,
                                                    .thread = stream->number,
                                                    .sequence = stream->sequence,
                                                    .first_tick = stream->first_tick,
                                                    .last_tick = now},
                              stream->bytes, stream->used, true);
    if (stream->used > 0) {
        stream->tentative = stream->used = 0;
        stream->sequence++;
        stream->first_tick = now;
    }
    retreat_end(&retreat);
    return is_sent;
}

bool streams_hold_too_much(void)
{
    return held_size > HELD_WHILE_PATIENT;
}

void streams_release_held_blocks(void)
{
    struct buffer chunks = PAGED_BUFFER;
    struct view view = view_of_own(database());
    pthread_mutex_lock(&lock);
    const char *folder = run_settled_folder();
    if (folder) {
        snapshot_held_blocks(&chunks, &view);
        write_chunks(folder, &chunks);
        database()->held_blocks = last_held = NULL;
        held_size = 0;
    }
    pthread_mutex_unlock(&lock);
    buffer_free(&chunks);
}

/* Their writers may still be at work, so they are copied rather than flushed. */
void streams_write_open_blocks(void)
{
    struct buffer copies = PAGED_BUFFER;
    struct view view = view_of_own(database());
    if (!run_settled_folder())
        return;
    snapshot_streams(&copies, &view);
    const unsigned char *bytes = (const unsigned char *)buffer_text(&copies);
    struct chunk chunk;
    for (struct cursor rest = {bytes, bytes + copies.size, false};
         chunk_scan(&rest, &chunk) == SCAN_CHUNK;)
        send_block(chunk.header, chunk.payload.at, chunk.header.size, false);
    if (copies.failed)
        note_out_of_memory();
    buffer_free(&copies);
}
