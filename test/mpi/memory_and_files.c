/* One-sided operations and MPI-IO, for two ranks. */
#include "test/mpi/expect.h"

static void one_sided(void)
{
    MPI_Win window;
    MPI_Request request;
    int *memory, peer = 1 - rank;
    MPI_Win_allocate(4096, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_lock_all(0, window);
    MPI_Put(out, 3, MPI_INT, peer, 0, 3, MPI_INT, window);
    MPI_Put(out, 3, MPI_INT, MPI_PROC_NULL, 0, 3, MPI_INT, window);
    expect("Put", 12, 0);
    MPI_Get(in, 4, MPI_INT, peer, 10, 4, MPI_INT, window);
    expect("Get", 0, 16);
    MPI_Accumulate(out, 5, MPI_INT, peer, 20, 5, MPI_INT, MPI_SUM, window);
    expect("Accumulate", 20, 0);
    MPI_Get_accumulate(out, 2, MPI_INT, in + 10, 2, MPI_INT, peer, 30, 2, MPI_INT, MPI_SUM, window);
    MPI_Get_accumulate(NULL, 6, MPI_INT, in + 20, 6, MPI_INT, peer, 40, 6, MPI_INT, MPI_NO_OP,
                       window);
    expect("Get_accumulate", 8, 8 + 24);
    MPI_Fetch_and_op(out, in + 30, MPI_INT, peer, 50, MPI_SUM, window);
    expect("Fetch_and_op", 4, 4);
    MPI_Rput(out, 7, MPI_INT, peer, 70, 7, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("Rput", 28, 0);
    MPI_Rget(in + 50, 8, MPI_INT, peer, 80, 8, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("Rget", 0, 32);
    MPI_Compare_and_swap(out, out + 1, in + 40, MPI_INT, peer, 60, window);
    expect("Compare_and_swap", 8, 4);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static MPI_File open_file(const char *name, MPI_Comm comm)
{
    MPI_File file;
    CHECK(MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) ==
          MPI_SUCCESS);
    return file;
}

static void files(void)
{
    MPI_Request request;
    MPI_File file = open_file("shared file", WORLD);
    MPI_File_write_at_all(file, 400LL * rank, out, 100, MPI_INT, MPI_STATUS_IGNORE);
    expect("File_write_at_all", 400, 0);
    MPI_File_read_at_all_begin(file, 400LL * rank, in, 10, MPI_INT);
    MPI_File_read_at_all_end(file, in, MPI_STATUS_IGNORE);
    expect("File_read_at_all_end", 0, 40);
    MPI_File_write_ordered(file, out, 3, MPI_DOUBLE, MPI_STATUS_IGNORE);
    expect("File_write_ordered", 24, 0);
    MPI_File_close(&file);

    file = open_file(rank ? "own 1" : "own 0", MPI_COMM_SELF);
    MPI_File_write(file, out, 10, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_write(file, out, 0, MPI_DOUBLE, MPI_STATUS_IGNORE);
    expect("File_write", 80, 0);
    MPI_File_iwrite_at(file, 80, out, 5, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("File_iwrite_at", 20, 0);
    MPI_File_iread_at(file, 0, in, 6, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("File_iread_at", 0, 24);
    /* The file ends after 100 bytes. */
    MPI_File_read_at(file, 60, in, 100, MPI_INT, MPI_STATUS_IGNORE);
    expect("File_read_at", 0, 40);
    MPI_File_close(&file);
    CHECK(MPI_File_open(MPI_COMM_SELF, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) !=
          MPI_SUCCESS);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(one_sided), CASE(files)};
    return argc < 2 || RUN_MPI_CASE(cases, argv);
}
