// MPI, OpenMP, C++ and Fortran together. Sleeps stand in for work, so the times are known: in each
// of 4 steps, thread t of rank r works for 20 ms x (r + t + 1), and then one thread for 10 ms.
//
//     gfortran -c hybrid_kernel.f90 -I$PREFIX/include
//     mpicxx -g -fopenmp hybrid.cpp hybrid_kernel.o -o hybrid -lprofmpi -lgfortran
//     mpiexec -n 2 profrun --llvm-openmp ./hybrid
//     pprof callpath; pprof efficiency
#define OMPI_SKIP_MPICXX
#include <chrono>
#include <mpi.h>
#include <prof.h>
#include <thread>

extern "C" int omp_get_thread_num();
extern "C" void kernel(int milliseconds);

extern "C" void keep_busy(int milliseconds)
{
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

static void solve(int rank)
{
    PROF_SCOPE("solve");
#pragma omp parallel num_threads(2)
    kernel(20 * (rank + omp_get_thread_num() + 1));
}

static void write_output()
{
    PROF_SCOPE("output");
    keep_busy(10);
}

int main(int argc, char **argv)
{
    int rank = 0, provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 4; step++) {
        solve(rank);
        write_output();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
