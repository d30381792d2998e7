#include "include/routines.h"

// gcc keeps the code of the first and makes the second another name for it.
SEPARATE static void first(int comm)
{
    MPI_Barrier(comm + 1); // @first
}

SEPARATE static void second(int comm)
{
    MPI_Barrier(comm + 1);
}

int main(int count, char **)
{
    first(count);
    second(count);
    return 0;
}
