#include "include/routines.h"

INLINED int send_all(int comm)
{
    return send_one(comm) * 3; /* @send_one */
}

SEPARATE int exchange(int comm)
{
    int status = send_all(comm); /* @send_all */
    if (status == 42) {
        status += MPI_Abort(comm); /* @abort */
        return status * comm;
    }
    return status;
}

SEPARATE static int receive(int comm)
{
    return MPI_Recv(comm) + 1; /* @recv */
}

int main(int count, char **arguments)
{
    (void)arguments;
    MPI_Barrier(count); /* @barrier */
    return exchange(count) + receive(count);
}
