/* One-sided operations on a window whose ranks run backwards, and MPI-IO through a view. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, values[2] = {0}, *memory;
    MPI_Comm backwards;
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    MPI_Win_allocate(64, 4, MPI_INFO_NULL, backwards, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(values, 2, MPI_INT, rank, 0, 2, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Get(values, 1, MPI_INT, rank, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    MPI_File file;
    MPI_Request request;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, (MPI_Offset)100 * rank, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write_at(file, 4, values, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write(file, values, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_all(file, values, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 4, values, 2, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}
