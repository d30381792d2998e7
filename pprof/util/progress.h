/* A line on a terminal's standard error that says how far long work has got. For the main thread.
 */
#ifndef PPROF_UTIL_PROGRESS_H
#define PPROF_UTIL_PROGRESS_H

#include <stddef.h>

/* Cheap enough to call for each rank. `things` is a plural, as in "ranks". */
void progress_show(size_t done, size_t total, const char *things);

/* Call before writing to standard error. */
void progress_clear(void);

/* Call before writing to standard output. */
void progress_give_way(void);

#endif
