#include "include/routines.h"

namespace grid
{
struct Halo {
    int comm;
    SEPARATE int exchange(int count);
    template <typename T> __attribute__((always_inline)) int share(T) const
    {
        return MPI_Bcast(comm) + 1; // @bcast
    }
};

namespace
{
struct Hidden {
    __attribute__((always_inline)) static int wait(int comm)
    {
        return MPI_Barrier(comm) + 1; // @barrier
    }
};
} // namespace

SEPARATE static int receive(int comm)
{
    return MPI_Recv(comm) + 1; // @recv
}

int Halo::exchange(int count)
{
    count += share(1.5);         // @share
    count += Hidden::wait(comm); // @wait
    return receive(count) + 1;
}
} // namespace grid

int main(int count, char **)
{
    return grid::Halo{count}.exchange(count) + 1;
}
