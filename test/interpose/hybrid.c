/* Each rank writes a file on a thread of its own, and another through MPI. */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

#include "test/support/program.h"

static char bytes[100];
static int rank;

static void *write_file(void *stem)
{
    char name[32];
    snprintf(name, sizeof name, "%s.%d", (const char *)stem, rank);
    int file = creat(name, 0600);
    CHECK(write(file, bytes, 10 + rank) == 10 + rank && close(file) == 0);
    return NULL;
}

static void write_on_thread(char *stem)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, write_file, stem) == 0 && pthread_join(thread, NULL) == 0);
}

/* Stands for a progress thread, as it starts inside an MPI call. */
static int start_thread_inside(MPI_Comm communicator, int key, void *value, void *state)
{
    (void)communicator, (void)key, (void)value, (void)state;
    write_on_thread("inside");
    return MPI_SUCCESS;
}

int main(void)
{
    int provided, key;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    write_on_thread("own");

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, start_thread_inside, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);

    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at(file, (MPI_Offset)rank * 100, bytes, 100, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Finalize();
}
