#include "lib/mpi/clocks.h"

#include "lib/core/timebase.h"
#include "lib/trace/clock.h"

#define MOST_ROUNDS 40
#define FEWEST_ROUNDS 3
/* For ranks that share a core, where a round takes a time slice. */
#define MOST_MILLISECONDS 50
#define TAG 0

/* What a rank knows of rank 0's clock. */
struct bearing {
    uint64_t clock;
    uint64_t own, reference, error;
    uint64_t own_rate, reference_rate;
};

static uint64_t rescale(uint64_t ticks, uint64_t from_rate, uint64_t to_rate)
{
    return from_rate
               ? (uint64_t)((__int128)(int64_t)ticks * (__int128)to_rate / (__int128)from_rate)
               : 0;
}

static void teach(MPI_Comm comm, int pupil, const struct bearing *bearing)
{
    PMPI_Send(bearing, sizeof *bearing, MPI_BYTE, pupil, TAG, comm);
    for (char asks = 0;
         PMPI_Recv(&asks, 1, MPI_BYTE, pupil, TAG, comm, MPI_STATUS_IGNORE) == MPI_SUCCESS && asks;)
        PMPI_Send(&(uint64_t){timebase_wall_now()}, 1, MPI_UINT64_T, pupil, TAG, comm);
}

/* The quickest round trip leaves the least doubt about when the teacher read its clock. */
static void measure(MPI_Comm comm, int teacher, const struct bearing *taught,
                    struct bearing *bearing)
{
    uint64_t deadline = timebase_wall_now() + bearing->own_rate / 1000 * MOST_MILLISECONDS;
    uint64_t quickest = UINT64_MAX, theirs = 0;
    for (int round = 0;
         round < MOST_ROUNDS && (round < FEWEST_ROUNDS || timebase_wall_now() < deadline);
         round++) {
        uint64_t asked = timebase_wall_now();
        PMPI_Send(&(char){1}, 1, MPI_BYTE, teacher, TAG, comm);
        PMPI_Recv(&theirs, 1, MPI_UINT64_T, teacher, TAG, comm, MPI_STATUS_IGNORE);
        uint64_t trip = timebase_wall_now() - asked;
        if (trip >= quickest)
            continue;
        quickest = trip;
        bearing->own = asked + trip / 2;
        bearing->reference = taught->reference + rescale(theirs - taught->own, taught->own_rate,
                                                         taught->reference_rate);
        bearing->error = trip / 2 + rescale(taught->error, taught->own_rate, bearing->own_rate);
    }
    bearing->reference_rate = taught->reference_rate;
}

static void learn(MPI_Comm comm, int teacher, struct bearing *bearing)
{
    struct bearing taught = {0};
    PMPI_Recv(&taught, sizeof taught, MPI_BYTE, teacher, TAG, comm, MPI_STATUS_IGNORE);
    if (taught.clock == bearing->clock)
        *bearing = taught;
    else
        measure(comm, teacher, &taught, bearing);
    PMPI_Send(&(char){0}, 1, MPI_BYTE, teacher, TAG, comm);
}

void clocks_compare(MPI_Comm comm)
{
    int rank = 0, ranks = 1;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &ranks);
    uint64_t now = timebase_wall_now(), rate = timebase_ticks_per_second();
    struct bearing bearing = {trace_clock_identity(), now, now, 0, rate, rate};
    int64_t step = 1;
    while (step < ranks)
        step *= 2;
    /* The far ranks first, so that neighbours, who often share a host, learn from each other. */
    for (step /= 2; step > 0; step /= 2) {
        if (rank % (2 * step) == step)
            learn(comm, (int)(rank - step), &bearing);
        else if (rank % (2 * step) == 0 && rank + step < ranks)
            teach(comm, (int)(rank + step), &bearing);
    }
    trace_add_clock_sample(bearing.own, bearing.reference, bearing.error);
}
