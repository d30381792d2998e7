/* The text of a source file that a run's frames name. */
#ifndef PPROF_SYMBOLS_SOURCE_TEXT_H
#define PPROF_SYMBOLS_SOURCE_TEXT_H

#include <stdint.h>

#include "lib/base/buffer.h"

/* By its suffix. A run from elsewhere could name any file of this host. */
bool is_source_file(const char *path);

/* Appends the copy that is packed in the run, or else this host's file if it is a source, and gives
 * its time of change in nanoseconds since 1970. False if there is neither. */
bool source_text_read(const char *run_folder, const char *path, struct buffer *text,
                      uint64_t *modified);

#endif
