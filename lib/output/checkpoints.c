#include "lib/output/checkpoints.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/core/notes.h"
#include "lib/format/chunk.h"
#include "lib/format/run_folder.h"
#include "lib/output/folder.h"

#define SLOT_ALIGNMENT 4096

/* The sequence of the filler chunk that hides a slot's bytes from readers. */
enum filler {
    FILLER_DISCARDED,
    FILLER_BEING_WRITTEN
};

static struct slot {
    off_t offset;
    size_t size; /* 0 if there is none */
    size_t used;
    char header[CHUNK_HEADER_SIZE]; /* as last written */
} slots[2];
static unsigned turn;
static char own_folder[PATH_MAX], path[PATH_MAX];
static bool is_fallback;
static int written_file = -1;

static bool write_at(int file, off_t offset, const void *bytes, size_t size)
{
    return lseek(file, offset, SEEK_SET) >= 0 && write_all(file, bytes, size);
}

static bool write_zeros(int file, size_t size)
{
    struct buffer zeros = PAGED_BUFFER;
    errno = ENOMEM;
    bool written = buffer_extend(&zeros, size) && write_all(file, zeros.bytes, size);
    int error = errno;
    buffer_free(&zeros);
    errno = error;
    return written;
}

/* A header lies within one page, so it is written whole or not at all. */
static bool write_header(int file, struct slot *slot, const void *header)
{
    if (!write_at(file, slot->offset, header, CHUNK_HEADER_SIZE))
        return false;
    memcpy(slot->header, header, CHUNK_HEADER_SIZE);
    return true;
}

static bool cover(int file, struct slot *slot, enum filler filler)
{
    struct buffer payload = PAGED_BUFFER, chunk = PAGED_BUFFER;
    buffer_extend(&payload, slot->size - CHUNK_HEADER_SIZE);
    chunk_append(
        &chunk,
        (struct chunk_header){
            .kind = CHUNK_FILLER, .rank = CHUNK_ALL, .thread = CHUNK_ALL, .sequence = filler},
        &payload);
    bool covered = !chunk.failed && write_header(file, slot, chunk.bytes);
    buffer_free(&payload);
    buffer_free(&chunk);
    return covered;
}

/* The file may have been removed and made anew. */
static bool is_still_ours(int file, const struct slot *slot)
{
    char header[CHUNK_HEADER_SIZE];
    return slot->size > 0 && pread(file, header, sizeof header, slot->offset) == sizeof header &&
           memcmp(header, slot->header, sizeof header) == 0;
}

static bool reserve(struct slot *slot, size_t needed)
{
    size_t size = (needed + needed / 2 + SLOT_ALIGNMENT) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return false;
    bool reserved = write_zeros(file, size);
    int error = errno;
    off_t end = lseek(file, 0, SEEK_CUR);
    if (reserved)
        *slot = (struct slot){.offset = end - (off_t)size, .size = size};
    close(file);
    errno = error;
    return reserved;
}

static bool fill(int file, struct slot *slot, const struct buffer *chunks)
{
    if (!is_still_ours(file, slot))
        slot->size = 0;
    if (slot->size > 0 && slot->size < chunks->size)
        cover(file, slot, FILLER_DISCARDED);
    if ((slot->size < chunks->size && !reserve(slot, chunks->size)) ||
        !cover(file, slot, FILLER_BEING_WRITTEN))
        return false;
    if (slot->used < chunks->size)
        slot->used = chunks->size;
    return write_all(file, chunks->bytes + CHUNK_HEADER_SIZE, chunks->size - CHUNK_HEADER_SIZE) &&
           (slot->used == chunks->size || write_zeros(file, slot->used - chunks->size)) &&
           write_header(file, slot, chunks->bytes);
}

/* Zeros are a slot that was never filled, because the disk ran full or its owner is about to. */
static bool is_all_discarded(int file)
{
    unsigned char header[CHUNK_HEADER_SIZE];
    for (off_t offset = 0; pread(file, header, sizeof header, offset) == sizeof header;) {
        static const unsigned char zeros[CHUNK_HEADER_SIZE];
        struct chunk_header filler;
        if (memcmp(header, zeros, sizeof header) == 0)
            offset += SLOT_ALIGNMENT;
        else if (chunk_read_header(header, &filler) && filler.kind == CHUNK_FILLER &&
                 filler.sequence == FILLER_DISCARDED)
            offset += CHUNK_HEADER_SIZE + (off_t)filler.size;
        else
            return false;
    }
    return true;
}

static bool write_in(const char *folder, const struct buffer *chunks)
{
    if (!run_host_file(path, folder, "checkpoint", CONTAINER_SUFFIX))
        return false;
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    if (fill(file, &slots[turn], chunks)) {
        turn = !turn;
        written_file = file;
        return true;
    }
    int error = errno;
    if (is_all_discarded(file))
        unlink(path);
    close(file);
    errno = error;
    return false;
}

static void discard(const char *folder, struct slot pair[2])
{
    char file_path[PATH_MAX];
    int file = folder[0] && run_host_file(file_path, folder, "checkpoint", CONTAINER_SUFFIX)
                   ? open(file_path, O_RDWR | O_CLOEXEC)
                   : -1;
    for (int i = 0; i < 2; i++) {
        if (file >= 0 && is_still_ours(file, &pair[i]))
            cover(file, &pair[i], FILLER_DISCARDED);
        pair[i].size = 0;
    }
    if (file < 0)
        return;
    if (is_all_discarded(file))
        unlink(file_path);
    close(file);
}

/* The checkpoints that were written before stay until the end, as the last in their folder. */
static char left_folder[PATH_MAX];
static struct slot left_slots[2];

static bool fall_back(const struct buffer *chunks, int error)
{
    char other[PATH_MAX];
    if (is_fallback)
        return false;
    memcpy(left_slots, slots, sizeof slots);
    slots[0].size = slots[1].size = 0;
    if (!run_folder_write_elsewhere(other, own_folder, write_in, chunks)) {
        memcpy(slots, left_slots, sizeof slots);
        return false;
    }
    note("cannot write in %s (%s), so checkpoints go to %s", own_folder, strerror(error), other);
    memcpy(left_folder, own_folder, sizeof left_folder);
    memcpy(own_folder, other, sizeof own_folder);
    is_fallback = true;
    return true;
}

int checkpoint_write(const char *folder, const struct buffer *chunks)
{
    if (!is_fallback)
        snprintf(own_folder, sizeof own_folder, "%s", folder);
    written_file = -1;
    if (chunks->failed) {
        note("a checkpoint was left out for lack of memory");
    } else if (!make_folders(own_folder) || !write_in(own_folder, chunks)) {
        int error = errno;
        if (!fall_back(chunks, error))
            note("cannot write checkpoints in %s (%s) or in any fallback folder", folder,
                 strerror(error));
    }
    return written_file;
}

void checkpoints_discard(void)
{
    discard(own_folder, slots);
    discard(left_folder, left_slots);
    if (is_fallback)
        run_folder_remove_if_unused(own_folder);
    own_folder[0] = left_folder[0] = '\0';
    is_fallback = false;
}
