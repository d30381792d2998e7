#include "include/routines.h"

// gcc keeps the code of the first and makes the second another name for it.
SEPARATE static int first(int comm)
{
    return MPI_Barrier(comm + 1); // @first
}

SEPARATE static int second(int comm)
{
    return MPI_Barrier(comm + 1);
}

int main(int count, char **)
{
    first(count);
    second(count);
    return 0;
}
