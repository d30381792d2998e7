/* Programs that state, beside each MPI call, the bytes that it must be charged with. */
#ifndef TEST_MPI_EXPECT_H
#define TEST_MPI_EXPECT_H

#include <mpi.h>
#include <unistd.h>

#include "test/support/program.h"

#define WORLD MPI_COMM_WORLD

static int rank, ranks;
static double out[4096], in[4096];

/* A file for each rank, since mpiexec mixes their output. */
static inline FILE *statements(void)
{
    static FILE *file;
    char name[32];
    snprintf(name, sizeof name, "stated.%d", rank);
    CHECK(file || (file = fopen(name, "w")));
    return file;
}

static inline void expect(const char *routine, long long sent, long long received)
{
    fprintf(statements(), "bytes %d MPI_%s %lld %lld\n", rank, routine, sent, received);
}

static inline void expect_message(int dest, int tag, long long bytes)
{
    fprintf(statements(), "message %d %d %d %lld\n", rank, dest, tag, bytes);
}

static inline int run_mpi_case(const struct test_case *cases, size_t count, char **argv)
{
    int level = getenv("TEST_THREAD_MULTIPLE") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(NULL, NULL, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    out[0] = in[0] = 0;
    run_case(cases, count, argv[1]);
    return MPI_Finalize();
}

#define RUN_MPI_CASE(cases, argv) run_mpi_case(cases, sizeof(cases) / sizeof((cases)[0]), argv)

#endif
