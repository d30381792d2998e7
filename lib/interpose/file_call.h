/* A timed call that also counts towards its file. All of these keep errno. */
#ifndef INTERPOSE_FILE_CALL_H
#define INTERPOSE_FILE_CALL_H

#include <sys/types.h>

#include "lib/interpose/file_sums.h"
#include "lib/interpose/timed_call.h"

/* Must be a local variable of the wrapper. */
struct file_call {
    struct timed_call timed;
    bool is_programs;
    struct file *file;
    uint64_t started;
};

/* These time only a regular file. A negative `bytes` counts as none. */
void file_call_begin(struct file_call *call, const char *name, const void *caller, int descriptor);
void file_call_begin_closing(struct file_call *call, const char *name, const void *caller,
                             int descriptor);
void file_call_end(struct file_call *call, ssize_t bytes);

/* These time any open, since only its result tells the kind of file. With a NULL `path` the kernel
 * names the file. */
void file_call_begin_opening(struct file_call *call, const char *name, const void *caller);
void file_call_end_opening(struct file_call *call, int descriptor, const char *path);

#endif
