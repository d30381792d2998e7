// Timers at every stage of a program's life.
#define OMPI_SKIP_MPICXX
#include <cstdlib>
#include <mpi.h>
#include <prof.h>

static void mark(const char *name) noexcept
{
    PROF_START(name);
    PROF_STOP(name);
}

static struct Early {
    Early() noexcept
    {
        mark("static constructor");
        PROF_START("whole life");
    }
    ~Early()
    {
        PROF_STOP("whole life");
        mark("static destructor");
    }
} early;

__attribute__((destructor)) static void very_late()
{
    mark("destructor function");
}

int main()
{
    int provided;
    std::atexit([] { mark("atexit"); });
    mark("before init");
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    mark("inside");
    MPI_Finalize();
    mark("after finalize");
    return 0;
}
