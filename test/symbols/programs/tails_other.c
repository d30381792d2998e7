#include "include/routines.h"

INLINED int broadcast(int comm)
{
    return MPI_Bcast(comm + 2); /* @bcast */
}

SEPARATE int in_other_unit(int comm)
{
    return broadcast(comm); /* @broadcast */
}
