#include "pprof/convert/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "pprof/util/memory.h"

#ifdef HAVE_ZLIB
#include <zlib.h>
#endif

#define PIECE_BYTES 65536
#define LONGEST_LINE (256 << 20)

static ssize_t read_piece(struct lines *lines, char *bytes)
{
#ifdef HAVE_ZLIB
    int got = gzread(lines->inflater, bytes, PIECE_BYTES), error = Z_OK;
    if (got <= 0)
        gzerror(lines->inflater, &error);
    if (error == Z_BUF_ERROR)
        lines->problem = "is cut short";
    else if (error != Z_OK)
        lines->problem = error == Z_ERRNO
                             ? "cannot be read to its end"
                             : "has damaged compressed data, so its values may be wrong";
#else
    ssize_t got = read(lines->file, bytes, PIECE_BYTES);
    if (got < 0)
        lines->problem = "cannot be read to its end";
#endif
    return got;
}

static void refill(struct lines *lines)
{
    size_t kept = lines->filled - lines->used;
    lines->bytes = reserve(lines->bytes, &lines->capacity, kept + PIECE_BYTES + 1, 1);
    if (lines->used)
        memmove(lines->bytes, lines->bytes + lines->used, kept);
    ssize_t got = 0;
    if (kept > LONGEST_LINE)
        lines->problem = "has a line of more than 256 MiB";
    else
        got = read_piece(lines, lines->bytes + kept);
    lines->is_at_end = got <= 0;
    lines->used = 0;
    lines->filled = kept + (got > 0 ? (size_t)got : 0);
    lines->bytes[lines->filled] = '\0';
}

static void inspect_start(struct lines *lines)
{
    struct span start = {lines->bytes, lines->bytes + lines->filled};
    if (span_take(&start, "\xef\xbb\xbf"))
        lines->used = (size_t)(start.at - lines->bytes);
    else if (span_take(&start, "\xff\xfe") || span_take(&start, "\xfe\xff"))
        lines->problem = "is in UTF-16; save it as UTF-8";
#ifndef HAVE_ZLIB
    else if (span_take(&start, "\x1f\x8b"))
        lines->problem = "is compressed, and this pprof was built without zlib; unpack it with "
                         "gunzip, or install zlib1g-dev and build again";
#endif
    if (lines->problem) {
        lines->used = lines->filled;
        lines->is_at_end = true;
    }
}

bool lines_open(struct lines *lines, const char *path)
{
    *lines = (struct lines){.file = open(path, O_RDONLY | O_CLOEXEC)};
    if (lines->file < 0)
        return false;
    struct stat status;
    lines->size = fstat(lines->file, &status) == 0 ? (size_t)status.st_size : 0;
#ifdef HAVE_ZLIB
    if (!(lines->inflater = gzdopen(lines->file, "rb")))
        out_of_memory();
#endif
    refill(lines);
    inspect_start(lines);
    return true;
}

bool lines_next(struct lines *lines, struct span *line)
{
    size_t size = 0;
    for (;;) {
        const char *start = lines->bytes + lines->used;
        size_t left = lines->filled - lines->used;
        while ((size += strcspn(start + size, "\r\n")) < left && !start[size])
            size++;
        /* The byte after a carriage return may belong to the line's end. */
        if (size + 1 >= left && !lines->is_at_end) {
            refill(lines);
            continue;
        }
        if (left == 0)
            return false;
        *line = span_trim((struct span){start, start + size});
        lines->is_unended = size == left;
        if (!lines->is_unended)
            size += start[size] == '\r' && start[size + 1] == '\n' ? 2 : 1;
        lines->used += size;
        lines->number++;
        return true;
    }
}

size_t lines_position(const struct lines *lines)
{
    off_t position = lseek(lines->file, 0, SEEK_CUR);
    return position > 0 ? (size_t)position : 0;
}

void lines_close(struct lines *lines)
{
#ifdef HAVE_ZLIB
    gzclose(lines->inflater);
#else
    close(lines->file);
#endif
    free(lines->bytes);
}
