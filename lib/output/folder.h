/* The run's folder. Each job makes a new one. */
#ifndef OUTPUT_FOLDER_H
#define OUTPUT_FOLDER_H

#include <limits.h>
#include <stdbool.h>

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
 * variables, and claims the rank's file in it. */
bool run_folder_join(char path[PATH_MAX], const struct job_description *job);

/* Makes a folder of the same name in fallback place `number`, from 0. False past the last place;
 * an empty `path` if that place is no use. */
bool run_folder_fall_back(char path[PATH_MAX], const char *original, unsigned number,
                          const struct job_description *job);

bool run_folder_rank_file(char path[PATH_MAX], const char *folder, int rank);

#endif
