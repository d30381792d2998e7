/* The files that the program has used, each with its sums by routine. */
#ifndef INTERPOSE_FILE_SUMS_H
#define INTERPOSE_FILE_SUMS_H

#include "lib/core/names.h"

struct file;

/* Files are never freed. NULL when memory has run out. Both keep errno. */
struct file *file_named(const char *name);
void file_count_call(struct file *file, const struct name *routine, uint64_t ticks, uint64_t bytes);

#endif
