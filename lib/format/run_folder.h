/* A run's folder and the files in it. Those that return false leave the reason in errno. */
#ifndef FORMAT_RUN_FOLDER_H
#define FORMAT_RUN_FOLDER_H

#include <limits.h>
#include <stdint.h>

#include "lib/base/buffer.h"

#define NAME_ENDING_SIZE 32

/* What follows the date in the name of a run with this id. */
void run_name_ending(char ending[NAME_ENDING_SIZE], uint32_t id);
bool run_path(char path[PATH_MAX], const char *place, const char *program, uint64_t started_ns,
              uint32_t id);

/* Makes the folder and its run file, or leaves nothing. `rows` are those of the run chunk. */
bool run_make(const char *path, const char *rows, size_t size);
bool run_rewrite(const char *path, const char *rows, size_t size);

/* The name that the run was made under, which a move or a copy keeps; else its present name. */
void run_original_name(char name[NAME_MAX + 1], const char *path);

/* A file that the processes of this host share, such as "host-node7.1f3a9c04.pmpi". */
bool run_host_file(char path[PATH_MAX], const char *folder, const char *prefix, const char *suffix);

/* Adds whole chunks to this host's container. `flags` are added to those of open(). */
bool run_append(const char *folder, const struct buffer *chunks, int flags);

#endif
