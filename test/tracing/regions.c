/* Three regions of two threads, each with a critical section. */
#include "test/support/program.h"

int main(void)
{
    for (int region = 0; region < 3; region++) {
#pragma omp parallel num_threads(2)
#pragma omp critical
        pause_for(0.005);
    }
    return 0;
}
