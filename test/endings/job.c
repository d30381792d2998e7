/* Ranks exchange known messages. Then the last one goes its own way, as the first argument says,
 * while the others wait for it in a barrier. */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#include "prof.h"
#include "test/support/program.h"

static int rank, ranks;

static void exchange(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        double out[8] = {0}, in[8];
        PROF_START("step");
        MPI_Sendrecv(out, 8, MPI_DOUBLE, (rank + 1) % ranks, 0, in, 8, MPI_DOUBLE,
                     (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        PROF_STOP("step");
    }
}

static void hang(void)
{
    MPI_Recv(&(int){0}, 1, MPI_INT, 0, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* the odd one */
}

static void segfault(void)
{
    static int *volatile nowhere;
    *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

static void call_abort(void)
{
    MPI_Abort(MPI_COMM_WORLD, 5);
}

static void call_exit(void)
{
    exit(6);
}

static void finish(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void finish_late(void)
{
    for (int i = 0; i < 5; i++)
        pause_for(0.25);
    finish();
}

int main(int argc, char **argv)
{
    const struct test_case cases[] = {CASE(hang),      CASE(segfault), CASE(call_abort),
                                      CASE(call_exit), CASE(finish),   CASE(finish_late)};
    CHECK(argc > 1);
    PROF_START("main");
    if (getenv("DUMP_EARLY"))
        PROF_DUMP();
    if (strcmp(argv[1], "before_init") == 0) {
        printf("ready %d\n", (int)getpid());
        fflush(stdout);
        pause();
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    exchange(10);
    printf("ready %d\n", (int)getpid());
    fflush(stdout);
    while (strcmp(argv[1], "busy") == 0)
        exchange(1);

    PROF_START("solve");
    if (rank == ranks - 1) {
        pause_for(0.2);
        RUN_CASE(cases, argv[1]);
    } else {
        MPI_Barrier(MPI_COMM_WORLD);
    }
    PROF_STOP("solve");
    MPI_Finalize();
    PROF_STOP("main");
    return 0;
}
