/* Private room on disk, under TMPDIR. It goes when pprof ends, however that happens. */
#ifndef PPROF_UTIL_SCRATCH_H
#define PPROF_UTIL_SCRATCH_H

#include "pprof/util/messages.h"

/* TMPDIR, or else /tmp. */
const char *temporary_folder(void);

/* A new empty folder, or NULL with errno set. For the main thread. */
const char *scratch_folder(struct pool *pool);

/* A file without a name, or -1 with errno set. */
int scratch_file(void);

/* Removes a folder with all that it holds, and follows no link. */
void remove_tree(const char *folder);

/* Records an error that names the place and TMPDIR, and is false. */
bool scratch_fail(struct messages *messages, int error);

#endif
