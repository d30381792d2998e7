#include "lib/output/blocks.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/core/root.h"
#include "lib/format/run_folder.h"

#define MOST_PADDING ((size_t)1024 * 1024)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    _Atomic size_t count;
    size_t size;
    struct buffer offsets;
    size_t oldest;
    const char *folder; /* that the offsets are in */
} ring = {.offsets.paged = true};

void blocks_keep_latest(size_t count, size_t size)
{
    pthread_mutex_lock(&lock);
    ring.size = size;
    ring.count = count;
    pthread_mutex_unlock(&lock);
}

/* At the end, unless `offset` says where. Returns where it went, or -1. */
static off_t write_padded(const char *folder, off_t offset, struct chunk_header header,
                          const struct buffer *payload, size_t size)
{
    static char zeros[MOST_PADDING];
    char path[PATH_MAX];
    unsigned char head[CHUNK_HEADER_SIZE];
    chunk_encode_header(head, header, payload);
    struct iovec parts[] = {
        {head, sizeof head}, {payload->bytes, payload->size}, {zeros, size - payload->size}};
    int file = run_host_file(path, folder, "host", CONTAINER_SUFFIX)
                   ? open(path, O_WRONLY | O_CLOEXEC | (offset < 0 ? O_CREAT | O_APPEND : 0), 0666)
                   : -1;
    if (file < 0)
        return -1;
    bool written = (offset < 0 || lseek(file, offset, SEEK_SET) >= 0) &&
                   write_at_once(file, parts, LENGTH_OF(parts));
    off_t end = lseek(file, 0, SEEK_CUR);
    return close(file) == 0 && written ? end - (off_t)(sizeof head + size) : -1;
}

static bool write_in_ring(const char *folder, struct chunk_header header,
                          const struct buffer *payload)
{
    if (ring.folder != folder) {
        buffer_clear(&ring.offsets);
        ring.oldest = 0;
        ring.folder = folder;
    }
    size_t used = ring.offsets.size / sizeof(off_t);
    if (used < ring.count) {
        off_t offset = write_padded(folder, -1, header, payload, ring.size);
        buffer_append(&ring.offsets, &offset, offset < 0 ? 0 : sizeof offset);
        return offset >= 0;
    }
    database()->trace.limiting = LIMIT_KEPT_LAST;
    off_t offset = ((const off_t *)ring.offsets.bytes)[ring.oldest++ % used];
    return write_padded(folder, offset, header, payload, ring.size) >= 0;
}

bool block_write(const char *folder, struct chunk_header header, const struct buffer *payload,
                 bool is_full)
{
    if (header.kind != CHUNK_TRACE || !is_full || !ring.count ||
        ring.size - payload->size > MOST_PADDING)
        return write_padded(folder, -1, header, payload,
                            payload->size + -payload->size % CHUNK_ALIGNMENT) >= 0;
    pthread_mutex_lock(&lock);
    bool written = write_in_ring(folder, header, payload);
    pthread_mutex_unlock(&lock);
    return written;
}
