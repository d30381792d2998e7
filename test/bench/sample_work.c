/* Computes ten calls deep, and prints the share of its time that interruptions took. It sees them
 * as gaps between two readings of the clock, so the speed of the machine does not matter. */
#include "test/support/program.h"

#define SHORTEST_GAP 1e-6
/* A longer one is another process's turn. */
#define LONGEST_GAP 300e-6

__attribute__((noinline)) static double gaps_in(double seconds, int depth)
{
    volatile double gaps = depth ? gaps_in(seconds, depth - 1) : 0;
    for (double last = seconds_on(CLOCK_MONOTONIC), end = last + seconds; !depth && last < end;) {
        double now = seconds_on(CLOCK_MONOTONIC);
        if (now - last > SHORTEST_GAP && now - last < LONGEST_GAP)
            gaps += now - last;
        last = now;
    }
    return gaps;
}

int main(int count, char **words)
{
    CHECK(count == 2);
    printf("%f\n", gaps_in(atof(words[1]), 10) / atof(words[1]));
    return 0;
}
