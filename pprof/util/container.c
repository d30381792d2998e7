#include "pprof/util/container.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pprof/util/folder.h"

/* Scanned pages are given back in steps of this size, a multiple of any page size. */
#define RELEASE_STEP ((size_t)8 << 20)

bool container_open(struct container *container, const char *path)
{
    *container = (struct container){0};
    struct stat status;
    int file = open_regular_file(path, &status);
    if (file < 0)
        return false;
    size_t size = (size_t)status.st_size;
    unsigned char *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
    int error = errno;
    close(file);
    errno = error;
    if (bytes == MAP_FAILED)
        return false;
    if (bytes)
        *container = (struct container){
            .rest = {.at = bytes, .end = bytes + size}, .bytes = bytes, .size = size};
    return true;
}

void container_close(struct container *container)
{
    if (container->bytes)
        munmap(container->bytes, container->size);
}

enum scan_result container_next(struct container *container, struct chunk *chunk)
{
    if (!container->bytes)
        return SCAN_END;
    size_t scanned = container->size - cursor_left(&container->rest);
    for (; container->released + RELEASE_STEP <= scanned; container->released += RELEASE_STEP)
        madvise(container->bytes + container->released, RELEASE_STEP, MADV_DONTNEED);
    return chunk_scan(&container->rest, chunk);
}

const char *container_read_payload(int file, const struct chunk_header *header, uint64_t offset,
                                   unsigned char *bytes)
{
    size_t size = header->size;
    ssize_t got = read_at(file, bytes, size, offset);
    if (got != (ssize_t)size)
        return got < 0 ? "cannot be read" : "is cut short";
    struct chunk chunk = {.header = *header, .payload = {.at = bytes, .end = bytes + size}};
    return chunk_is_intact(&chunk) ? NULL : "is damaged";
}
