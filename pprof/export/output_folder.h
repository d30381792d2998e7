/* An export of many files. They are written in a hidden folder and move into place once all are
 * whole, so that a failure leaves an earlier export as it was. */
#ifndef PPROF_EXPORT_OUTPUT_FOLDER_H
#define PPROF_EXPORT_OUTPUT_FOLDER_H

#include "pprof/analysis/study.h"

struct output_folder {
    struct study *study;
    const char *path;
    const char *draft;
    bool (*is_of_format)(const char *name);
    bool is_new;
    bool was_refused; /* for an earlier export, and the error says so */
    int error;        /* of the first write that failed */
};

/* `is_of_format` knows the files and subfolders that a reader would mix up with the new ones. They
 * are removed under --force, and are otherwise an error. If true, the folder must be closed. */
bool output_folder_open(struct output_folder *output, struct study *study,
                        bool (*is_of_format)(const char *name));

/* The name may lead through one subfolder. */
void output_folder_write(struct output_folder *output, const char *name, const struct buffer *text);

/* False, with an error, if anything could not be written. */
bool output_folder_close(struct output_folder *output);

#endif
