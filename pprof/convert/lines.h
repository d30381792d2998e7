/* The lines of a text file, which may be compressed with gzip and have any kind of line ends. */
#ifndef PPROF_CONVERT_LINES_H
#define PPROF_CONVERT_LINES_H

#include <stddef.h>

#include "pprof/import/span.h"

struct lines {
    int file;
    struct gzFile_s *inflater;
    char *bytes;
    size_t capacity, used, filled;
    size_t number;       /* of the last line given, from 1 */
    bool is_unended;     /* that line is the file's last, and has no line end */
    bool is_at_end;      /* of the file, if not yet of `bytes` */
    const char *problem; /* why the rest cannot be read, as in "is cut short"; or NULL */
    size_t size;         /* of the file */
};

/* False with errno set, or else the lines must be closed. */
bool lines_open(struct lines *lines, const char *path);

/* False at the end. The line has no blanks at its ends, and lasts until the next call. */
bool lines_next(struct lines *lines, struct span *line);

/* How much of the file has been read. */
size_t lines_position(const struct lines *lines);
void lines_close(struct lines *lines);

#endif
