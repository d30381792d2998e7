/* The run's folder. Each job makes a new one. */
#ifndef OUTPUT_FOLDER_H
#define OUTPUT_FOLDER_H

#include <limits.h>
#include <stdbool.h>

#include "lib/base/buffer.h"

struct job_description {
    int rank;
    int ranks;
    char mpi_version[16]; /* empty without MPI */
    char mpi_library[256];
    char parent[NAME_MAX + 1];
};

/* Makes a folder with a random id, under the configured place or else a fallback. */
bool run_folder_create(char path[PATH_MAX], const struct job_description *job);

/* For ranks that cannot talk: finds or makes the folder whose id follows from the launcher's
 * variables, and claims the rank in it. */
bool run_folder_join(char path[PATH_MAX], const struct job_description *job);

/* Tries a folder of the same name in each fallback place, and gives the one that worked. */
bool run_folder_write_elsewhere(char path[PATH_MAX], const char *original,
                                bool (*write)(const char *folder, const struct buffer *chunks),
                                const struct buffer *chunks);

/* Removes a run that holds no measurement. */
void run_folder_remove_if_unused(const char *path);

#endif
