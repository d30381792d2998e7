/* With -DLIBRARY, an MPI of an ABI that nobody knows. Without, a program that uses it. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);

#ifdef LIBRARY
int PMPI_Init(int *argc, char ***argv)
{
    return printf("started %d %s\n", *argc, (*argv)[1]) < 0;
}

int MPI_Init(int *argc, char ***argv)
{
    return PMPI_Init(argc, argv);
}
#else
int main(int argc, char **argv)
{
    return MPI_Init(&argc, &argv);
}
#endif
