/* An export's one file. It appears whole or not at all, and replaces data only under --force. */
#ifndef PPROF_EXPORT_OUTPUT_FILE_H
#define PPROF_EXPORT_OUTPUT_FILE_H

#include "pprof/analysis/study.h"

struct output_file {
    struct study *study;
    const char *path;
    const char *draft; /* NULL for a pipe or device, which is written directly */
    int file;
    int error; /* of the first write that failed; set it to drop the file */
    struct buffer text;
};

/* With no path in the query, or "-", it is the standard output. False, with an error, or else the
 * file must be closed. */
bool output_file_open(struct output_file *output, struct study *study);

/* The same for one of several files. */
bool output_file_open_at(struct output_file *output, struct study *study, const char *path);

/* Writes `text` out, if enough of it has built up. */
void output_file_drain(struct output_file *output);

/* False, with an error, if anything could not be written. */
bool output_file_close(struct output_file *output);

#endif
