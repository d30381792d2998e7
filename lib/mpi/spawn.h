/* A spawned job is a run of its own that names its parent. It may not be profiled at all, so
 * nothing is sent to it. */
#ifndef MPI_SPAWN_H
#define MPI_SPAWN_H

#include <limits.h>

#include "lib/mpi/abi.h"

/* Infos to pass in place of the program's, in both languages. */
struct spawn {
    int count; /* 0 if the program's are to be used */
    MPI_Info *infos;
    MPI_Fint *fortran_infos;
};

struct spawn spawn_begin(int count, struct handles infos, int root, MPI_Comm comm)
    SHARED(spawn_begin);
void spawn_end(struct spawn *spawn) SHARED(spawn_end);

/* Leaves `name` empty unless this job was spawned. */
void spawn_find_parent(char name[NAME_MAX + 1]);

#endif
