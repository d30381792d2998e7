#include "lib/base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGED_STEP ((size_t)64 * 1024)

/* Not through pages.h: ThreadSanitizer sees our memcpy, so it must also see an address reused. */
static char *grow_pages(const struct buffer *buffer, size_t capacity)
{
    void *pages = buffer->bytes ? mremap(buffer->bytes, buffer->capacity, capacity, MREMAP_MAYMOVE)
                                : mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static bool make_room(struct buffer *buffer, size_t extra)
{
    if (buffer->failed)
        return false;
    size_t needed = buffer->size + extra + 1;
    if (buffer->bytes && needed <= buffer->capacity)
        return true;
    size_t capacity = needed + needed / 2 + 64;
    if (buffer->paged)
        capacity += -capacity % PAGED_STEP;
    char *grown = buffer->paged ? grow_pages(buffer, capacity) : realloc(buffer->bytes, capacity);
    if (!grown) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = grown;
    buffer->capacity = capacity;
    return true;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size == 0 || !make_room(buffer, size))
        return;
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
    if (!make_room(buffer, size))
        return NULL;
    buffer->size += size;
    return memset(buffer->bytes + buffer->size - size, 0, size + 1);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0 || !make_room(buffer, (size_t)length))
        return;
    va_start(arguments, format);
    vsnprintf(buffer->bytes + buffer->size, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->size += (size_t)length;
}

static int read_to_end(struct buffer *buffer, int file, size_t limit)
{
    char block[4096];
    for (size_t total = 0; total <= limit;) {
        ssize_t got = read(file, block, sizeof block);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return errno;
        if (got == 0)
            return buffer->failed ? ENOMEM : 0;
        buffer_append(buffer, block, (size_t)got);
        total += (size_t)got;
    }
    return EFBIG;
}

bool buffer_append_file(struct buffer *buffer, const char *path, size_t limit)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    int error = read_to_end(buffer, file, limit);
    close(file);
    if (error)
        errno = error;
    return !error;
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    if (buffer->bytes)
        buffer->bytes[0] = '\0';
}

void buffer_free(struct buffer *buffer)
{
    if (!buffer->paged)
        free(buffer->bytes);
    else if (buffer->bytes)
        munmap(buffer->bytes, buffer->capacity);
    *buffer = (struct buffer){.paged = buffer->paged};
}
