/* A whole MPI program inside a library, for plugin_host.c. */
#include <mpi.h>
#include <stddef.h>

void work(void)
{
    int started;
    MPI_Initialized(&started);
    if (started) {
        MPI_Finalize();
        return;
    }
    MPI_Init(NULL, NULL);
    MPI_Bcast(&started, 1, MPI_INT, 0, MPI_COMM_WORLD);
}
