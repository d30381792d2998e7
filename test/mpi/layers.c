/* With -DLIBRARY, a library that does the sending. Without, a program that calls it. */
#include <mpi.h>
#include <stddef.h>

void library_send(int count);

#ifdef LIBRARY
static void inner_send(int count)
{
    static int data[8];
    MPI_Bcast(data, count, MPI_INT, 0, MPI_COMM_WORLD);
}

void library_send(int count)
{
    inner_send(count);
}
#else
static void first_user(void)
{
    library_send(1);
}

static void second_user(void)
{
    library_send(2);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 3; i++)
        first_user();
    second_user();
    return MPI_Finalize();
}
#endif
