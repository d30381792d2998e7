/* Iterations of three phases, each with its own length and rates of page faults and of a counter.
 * With "modes", every third iteration is three times as long. */
#include <mpi.h>
#include <prof.h>
#include <sys/mman.h>
#include <unistd.h>

#include "test/support/program.h"

#define FAULTS_IN_A_MILLISECOND 60
#define BYTES_IN_A_FAULT 4096
#define COUNT_INTERVAL 5e-6

static const volatile char *next_page;
static size_t page_size;

/* To read a new page is a fault that takes no memory. */
static inline __attribute__((always_inline)) void fault_for(double seconds, double rate)
{
    double start = seconds_on(CLOCK_MONOTONIC), now, counted = 0;
    for (int faults = 0; (now = seconds_on(CLOCK_MONOTONIC) - start) < seconds;) {
        if (faults + 0.5 < now * rate) {
            (void)*next_page;
            next_page += page_size;
            faults++;
        }
        if (now - counted > COUNT_INTERVAL) {
            PROF_COUNT("bytes", (long long)((now - counted) * rate * BYTES_IN_A_FAULT));
            counted = now;
        }
    }
    PROF_COUNT("bytes", (long long)((seconds - counted) * rate * BYTES_IN_A_FAULT));
}

__attribute__((noinline)) static void advect(double seconds)
{
    fault_for(0.25 * seconds, 30000);
}

__attribute__((noinline)) static void solve(double seconds)
{
    fault_for(0.35 * seconds, 60000);
}

__attribute__((noinline)) static void update(double seconds)
{
    fault_for(0.4 * seconds, 15000);
}

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    CHECK(count >= 3);
    size_t iterations = strtoul(words[1], NULL, 10);
    double milliseconds = atof(words[2]);
    page_size = (size_t)getpagesize();
    size_t size = iterations * (size_t)(2 * milliseconds * FAULTS_IN_A_MILLISECOND) * page_size;
    void *field = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); /* the field */
    CHECK(field != MAP_FAILED);
    madvise(field, size, MADV_NOHUGEPAGE);
    next_page = field;
    for (size_t i = 0; i < iterations; i++) {
        double seconds = milliseconds / 1000 * (count > 3 && i % 3 == 0 ? 3 : 1);
        advect(seconds);
        solve(seconds);
        update(seconds);
        MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
