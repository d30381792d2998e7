/* Holds a rank back inside MPI_Init, as a debugger would. */
#include <mpi.h>
#include <unistd.h>

int MPI_Init(int *argc, char ***argv)
{
    int result = PMPI_Init(argc, argv);
    sleep(11);
    return result;
}
