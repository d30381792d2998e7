/* The three files of a Paraver trace that is being written. */
#ifndef PPROF_CONVERT_PARAVER_FILES_H
#define PPROF_CONVERT_PARAVER_FILES_H

#include "pprof/export/output_file.h"

enum paraver_file {
    PARAVER_PRV,
    PARAVER_PCF,
    PARAVER_ROW,
    PARAVER_FILES,
};

struct paraver_files {
    struct output_file each[PARAVER_FILES];
    size_t opened;
};

/* At the query's path. False, with an error, on failure. Close them either way. */
bool paraver_files_open(struct paraver_files *files, struct study *study);

/* Keeps them only if they are whole. Returns whether they still are. */
bool paraver_files_close(struct paraver_files *files, bool is_whole);

/* Up to the trace's length, in nanoseconds. */
void paraver_begin_header(struct buffer *out, const struct run *run, int64_t length);

/* A line of the .pcf or .row. */
void paraver_put_label(struct output_file *output, const char *text);

/* The options and the states. */
void pcf_put_start(struct output_file *output);
void pcf_put_type(struct output_file *output, int gradient, int64_t type, const char *text);

/* With the label of its value 0. */
void pcf_put_listed_type(struct output_file *output, int64_t type, const char *text,
                         const char *none);
void pcf_put_value(struct output_file *output, int64_t value, const char *text);

#endif
