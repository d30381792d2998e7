#include <stdlib.h>

#include "include/routines.h"

int in_other_unit(int comm);
int in_other_library(int comm);
int (*hook)(int);

SEPARATE static int single(int comm)
{
    return MPI_Barrier(comm + 1); /* @single */
}

SEPARATE int chained(int comm)
{
    return single(comm * 2); /* @chained */
}

SEPARATE void by_routine(int comm, void *memory)
{
    if (comm == 1)
        MPI_Send(comm); /* @by_send */
    else if (comm == 2)
        MPI_Recv(comm); /* @by_recv */
    else
        free(memory);
}

SEPARATE int two_routes(int comm)
{
    return comm > 5 ? single(comm) : MPI_Barrier(comm);
}

SEPARATE int maybe_hook(int comm)
{
    return comm > 5 ? hook(comm) : MPI_Barrier(comm);
}

SEPARATE int maybe_library(int comm)
{
    return comm > 5 ? in_other_library(comm) : MPI_Barrier(comm);
}

int main(int count, char **arguments)
{
    single(count);                /* @main_single */
    chained(count);               /* @main_chained */
    by_routine(count, arguments); /* @main_by_routine */
    two_routes(count);            /* @main_two_routes */
    maybe_hook(count);            /* @main_maybe_hook */
    maybe_library(count);         /* @main_maybe_library */
    in_other_unit(count);         /* @main_in_other_unit */
    in_other_library(count);      /* @main_in_other_library */
    return 0;
}
