/* A growing run of bytes. A failed allocation is remembered, so callers check once at the end. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

/* All zeros is an empty buffer. Once it has bytes, a NUL follows them. */
struct buffer {
    char *bytes;
    size_t size;
    size_t capacity;
    bool failed;
    bool paged; /* its memory comes from mmap, so a crashed or busy malloc cannot hold it up */
};

#define PAGED_BUFFER ((struct buffer){.paged = true})

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
/* Adds `size` zeros and returns where they start, or NULL. */
void *buffer_extend(struct buffer *buffer, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Appends a file's content. Fails with errno set, to EFBIG if there is more than `limit`. */
bool buffer_append_file(struct buffer *buffer, const char *path, size_t limit);

/* The content as a C string; never NULL. */
const char *buffer_text(const struct buffer *buffer);

void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
